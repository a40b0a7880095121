// The colours of theme.css, and what all canvases share.

class Ramp {
  constructor(colours) {
    this.colours = colours;
  }

  // A fill for a fraction from 0 to 1, and an ink that can be read on it.
  at(fraction) {
    const place = clamp(fraction || 0, 0, 1) * (this.colours.length - 1);
    const [low, high] = [this.colours[Math.floor(place)], this.colours[Math.ceil(place)]];
    const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
    const [red, green, blue] = [1, 3, 5].map(
      (at) => channel(low, at) + (channel(high, at) - channel(low, at)) * (place % 1),
    );
    const isLight = 0.3 * red + 0.59 * green + 0.11 * blue > 128;
    return { fill: `rgb(${red} ${green} ${blue})`, ink: isLight ? "#14171f" : "#ffffff" };
  }

  legend(low, high) {
    const sample = element("span", { class: "ramp" });
    sample.style.background = `linear-gradient(to right, ${this.colours})`;
    return [low, sample, high];
  }
}

class Palette {
  constructor() {
    const style = getComputedStyle(document.body);
    const read = (name) => style.getPropertyValue(`--${name}`).trim();
    for (const name of ["line", "text", "faint", "accent", "chart", "neutral", "warning"])
      this[name] = read(name);
    this.chartStrong = read("chart-strong");
    this.frameInk = read("frame-ink");
    this.frames = read("frames").split(" ");
    this.heat = new Ramp(read("heat").split(" "));
    this.balance = new Ramp(read("balance").split(" "));
    this.fontFamily = style.fontFamily;
  }

  // By the order of first use, so that neighbours differ and a label has one colour everywhere.
  ofLabel(number) {
    return this.frames[(number - 1) % this.frames.length];
  }
}

// Clears a canvas, and sizes it for the screen's pixels.
function beginDrawing(canvas, palette, fontSize) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `${fontSize}px ${palette.fontFamily}`;
  pen.textBaseline = "middle";
  return { pen, width, height };
}

function fillBox(pen, colour, left, top, width, height, radius = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(left, top, width, height, radius);
  pen.fill();
}

function outlineBox(pen, colour, left, top, width, height) {
  pen.strokeStyle = colour;
  pen.lineWidth = 2;
  pen.beginPath();
  pen.roundRect(left + 1, top + 1, Math.max(width - 2, 1), height - 2, 2);
  pen.stroke();
}

// The longest start of a text that fits, or nothing if that would say too little.
function fitText(pen, text, room) {
  const NARROWEST_LETTER = 2;
  let [fits, most] = [0, Math.min(text.length, Math.floor(room / NARROWEST_LETTER))];
  if (most === text.length && pen.measureText(text).width <= room) return text;
  while (fits < most) {
    const tried = Math.ceil((fits + most) / 2);
    if (pen.measureText(`${text.slice(0, tried)}…`).width <= room) fits = tried;
    else most = tried - 1;
  }
  return fits < 2 ? "" : `${text.slice(0, fits)}…`;
}

// Centres each { x, text } as far as the edges allow, and leaves out those that would collide.
function drawAxis(pen, palette, ticks, width, y) {
  const GAP = 12;
  let free = 0;
  pen.fillStyle = palette.faint;
  for (const { x, text } of ticks) {
    const length = pen.measureText(text).width;
    const left = clamp(x - length / 2, 0, width - length);
    if (left < free) continue;
    pen.fillText(text, left, y);
    free = left + length + GAP;
  }
}
