// Text from a profile reaches the page only as text nodes and through fillText.

const find = (selector, within = document) => within.querySelector(selector);
const clamp = (number, least, most) => Math.max(least, Math.min(number, most));

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

// A key whose action returns false is left to the browser.
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (Object.hasOwn(actions, event.key) && actions[event.key](event) !== false)
      event.preventDefault();
  });
}

function offerChoices(group, names, chosen, choose) {
  const buttons = names.map((name) => element("button", { "aria-pressed": name === chosen }, name));
  for (const button of buttons)
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      choose(button.textContent);
    };
  group.replaceChildren(...(names.length > 1 ? buttons : []));
}

// On the next frame, since an observer that changes a size itself raises an error.
function onResize(target, action) {
  new ResizeObserver(() => requestAnimationFrame(action)).observe(target);
}

function announce(text) {
  find("#announcement").textContent = text;
}

// `describe` gives a title and a line for the pointer's place, or nothing.
function offerTooltip(target, describe) {
  const GAP = 14;
  const tooltip = find("#tooltip");
  target.addEventListener("pointerleave", () => (tooltip.hidden = true));
  target.addEventListener("pointermove", (event) => {
    const [title, line] = describe(event) ?? [];
    tooltip.hidden = title === undefined;
    if (tooltip.hidden) return;
    tooltip.replaceChildren(element("b", {}, title), line);
    tooltip.style.left = "0";
    const { width, height } = tooltip.getBoundingClientRect();
    const fitsBelow = event.clientY + GAP + height < innerHeight;
    tooltip.style.left = `${clamp(event.clientX + GAP, 0, innerWidth - width - GAP)}px`;
    tooltip.style.top = `${event.clientY + (fitsBelow ? GAP : -GAP - height)}px`;
  });
}

// Scrolls through more lines than the document could hold, over a stage that stays in place.
class Scroller {
  // Browsers cap an element's height, the strictest at about 17 million pixels.
  static TALLEST = 8e6;

  constructor(box, lineHeight, headHeight, draw) {
    Object.assign(this, { box, lineHeight, headHeight, lines: 0 });
    box.addEventListener("scroll", draw);
    onResize(box, () => {
      this.setLines(this.lines);
      draw();
    });
  }

  get room() {
    return this.box.clientHeight - this.headHeight;
  }

  get overflow() {
    return Math.max(this.lines * this.lineHeight - this.room, 0);
  }

  get scale() {
    return Math.max(this.overflow / Scroller.TALLEST, 1);
  }

  get offset() {
    return Math.min(this.box.scrollTop * this.scale, this.overflow);
  }

  get firstLine() {
    return Math.floor(this.offset / this.lineHeight);
  }

  get endLine() {
    return Math.min(Math.ceil((this.offset + this.room) / this.lineHeight), this.lines);
  }

  setHeight(lines) {
    this.box.style.height = `${lines * this.lineHeight + this.headHeight}px`;
  }

  setLines(lines) {
    this.lines = lines;
    find(".spacer", this.box).style.height = `${this.overflow / this.scale}px`;
  }

  reveal(line) {
    const top = line * this.lineHeight;
    const least = top + this.lineHeight - this.room;
    if (this.offset > top) this.box.scrollTop = Math.floor(top / this.scale);
    else if (this.offset < least) this.box.scrollTop = Math.ceil(least / this.scale);
  }
}
