// The tree table. Only the rows in view are in the document.

const ROW_HEIGHT = 26;
const MOST_ROWS_IN_VIEW = 16;
const MOST_ROWS_ALL_OPEN = 200;
const LEAST_OPEN_SHARE = 0.01;
const INDENT = 14;
const LEAST_NAME_WIDTH = 210;
const BY_NAME = "name";

class Table {
  constructor(state) {
    this.state = state;
    this.card = find("#table");
    this.box = find(".scroller", this.card);
    this.body = find(".rows", this.card);
    this.scroller = new Scroller(this.box, ROW_HEIGHT, ROW_HEIGHT, () => this.draw());
    this.isTree = true;
    offerChoices(find(".choices", this.card), ["Tree", "List"], "Tree", (layout) => {
      this.isTree = layout === "Tree";
      this.arrange();
      this.revealSelected();
    });
    find(".expand", this.card).onclick = () => this.setAllOpen(true);
    find(".collapse", this.card).onclick = () => this.setAllOpen(false);
    this.listenToPointer();
    this.listenToKeys();
  }

  listenToPointer() {
    this.body.onclick = (event) => {
      const row = Number(event.target.closest("[data-row]")?.dataset.row);
      if (!row) return;
      if (event.target.matches("[aria-expanded] .twisty")) this.setOpen(row, !this.isOpen[row]);
      else if (event.detail === 2) this.state.zoom(row);
      else this.state.select(row);
    };
  }

  listenToKeys() {
    const { state } = this;
    const page = () => Math.floor(this.scroller.room / ROW_HEIGHT) - 1;
    const move = (lines) => {
      const line = this.shown.indexOf(state.selected) + lines;
      state.select(this.shown[clamp(line, 0, this.shown.length - 1)]);
    };
    const foldOrLeave = (row) => {
      if (this.canFold(row) && this.isOpen[row]) this.setOpen(row, false);
      else if (this.isTree) state.select(state.metric.parent[row]);
    };
    const unfoldOrEnter = (row) => {
      if (this.canFold(row) && !this.isOpen[row]) this.setOpen(row, true);
      else if (this.isTree && state.metric.hasChildren(row)) move(1);
    };
    onKeys(this.box, {
      ArrowUp: () => move(-1),
      ArrowDown: () => move(1),
      PageUp: () => move(-page()),
      PageDown: () => move(page()),
      Home: () => move(-Infinity),
      End: () => move(Infinity),
      ArrowLeft: () => foldOrLeave(state.selected),
      ArrowRight: () => unfoldOrEnter(state.selected),
      Enter: (event) => event.target === this.box && state.zoom(state.selected),
    });
    onKeys(find("#search"), { Enter: (event) => this.selectMatch(event.shiftKey ? -1 : 1) });
  }

  selectMatch(step) {
    const { matches, selected, metric } = this.state;
    const rows = matches ? this.shown.filter((row) => matches[row]) : [];
    const from = rows.indexOf(selected);
    const row = rows.at(from < 0 ? Math.min(step, 0) : (from + step) % rows.length);
    if (!row) return;
    this.state.select(row);
    announce(`${metric.title(row)}: ${metric.summary(row)}`);
  }

  onMetric() {
    const { metric, run } = this.state;
    this.figures = figuresOf(metric);
    this.columns = [];
    if (this.sort?.key !== BY_NAME && !this.figures.columns.includes(this.sort?.key))
      this.sort = metric.kind === "sampled" && !run.isSorted ? { key: "total", sign: -1 } : null;
    const isSmall = metric.size <= MOST_ROWS_ALL_OPEN;
    const isLarge = (row) => Math.abs(metric.main(row)) >= LEAST_OPEN_SHARE * metric.whole;
    this.isOpen = new Uint8Array(metric.size).map((_, row) => isSmall || isLarge(row));
    this.scroller.setHeight(clamp(metric.size - 1, 3, MOST_ROWS_IN_VIEW));
    this.openPathTo(this.state.selected);
    this.box.scrollTop = 0;
    this.arrange();
    this.revealSelected();
  }

  onSearch() {
    this.openPathTo(this.state.selected);
    this.box.scrollTop = 0;
    this.arrange();
    if (!this.state.matches) this.revealSelected();
    this.draw();
  }

  onSelect() {
    if (this.openPathTo(this.state.selected)) this.arrange();
    this.revealSelected();
  }

  onTheme() {
    this.draw();
  }

  // Returns whether that opened any row.
  openPathTo(row) {
    const closed = this.state.metric
      .path(row)
      .filter((above) => above !== row && !this.isOpen[above]);
    for (const above of closed) this.isOpen[above] = 1;
    return closed.length > 0;
  }

  revealSelected() {
    const line = this.shown.indexOf(this.state.selected);
    if (line >= 0) this.scroller.reveal(line);
    this.draw();
  }

  canFold(row) {
    return this.isTree && !this.state.matches && this.state.metric.hasChildren(row);
  }

  setOpen(row, isOpen) {
    this.isOpen[row] = isOpen;
    this.arrange();
    if (!isOpen && this.state.metric.contains(row, this.state.selected)) this.state.select(row);
    this.draw();
  }

  setAllOpen(isOpen) {
    this.isOpen.fill(isOpen);
    this.arrange();
    if (!isOpen) this.state.select(this.state.metric.path(this.state.selected)[0]);
    this.revealSelected();
  }

  // A column goes from its useful order to the opposite one, and then back to the report's.
  sortBy(key) {
    const firstSign = key === BY_NAME ? 1 : -1;
    if (this.sort?.key !== key) this.sort = { key, sign: firstSign };
    else this.sort = this.sort.sign === firstSign ? { key, sign: -firstSign } : null;
    this.box.scrollTop = 0;
    this.arrange();
    this.draw();
  }

  // Unknown figures come last in either direction.
  comparison() {
    const { metric } = this.state;
    if (!this.sort) return null;
    const { key, sign } = this.sort;
    if (key === BY_NAME) {
      const { compare } = new Intl.Collator("en", { numeric: true });
      return (a, b) =>
        sign * compare(metric.labels[metric.label[a]], metric.labels[metric.label[b]]);
    }
    const keys = new Float64Array(metric.size).map(
      (_, row) => sign * (FIGURES[key].of(metric, row) ?? sign * Infinity),
    );
    return (a, b) => keys[a] - keys[b] || a - b;
  }

  arrange() {
    const { metric, matches } = this.state;
    const compare = this.comparison();
    const sorted = (rows) => (compare ? rows.sort(compare) : rows);
    const kept = matches?.slice();
    for (let row = metric.size - 1; kept && this.isTree && row > 0; row--)
      kept[metric.parent[row]] |= kept[row];
    const isKept = (row) => row > 0 && (!kept || kept[row]);
    if (this.isTree) {
      this.shown = [];
      for (const waiting = [0]; waiting.length; ) {
        const row = waiting.pop();
        if (row) this.shown.push(row);
        if (metric.hasChildren(row) && (!row || kept || this.isOpen[row]))
          for (const child of sorted(metric.children(row).filter(isKept)).reverse())
            waiting.push(child);
      }
    } else {
      this.shown = sorted([...metric.level.keys()].filter(isKept));
    }
    this.scroller.setLines(this.shown.length);
    this.box.setAttribute("aria-rowcount", this.shown.length + 1);
    for (const button of this.card.querySelectorAll(".expand, .collapse"))
      button.hidden = !this.isTree || Boolean(matches) || metric.levels <= 2;
    const all = counted(metric.size - 1, "row");
    find(".note", this.card).textContent =
      (this.shown.length < metric.size - 1
        ? `${readableCount(this.shown.length)} of ${all}`
        : all) +
      (metric.hiddenRows
        ? `; the report's options left out ${readableCount(metric.hiddenRows)} more`
        : "");
  }

  chooseColumns() {
    const widthOf = (key) =>
      key === "first" || key === "last" ? 160 : key === "count" ? 104 : key === "threads" ? 76 : 92;
    let columns = this.figures.columns;
    const nameWidth = () =>
      columns.reduce((room, key) => room - widthOf(key), this.box.clientWidth);
    for (const spare of this.figures.spare)
      if (nameWidth() < LEAST_NAME_WIDTH) columns = columns.filter((key) => key !== spare);
    this.deepestIndent = Math.floor((0.45 * nameWidth()) / INDENT);
    if (String(columns) === String(this.columns)) return;
    this.columns = columns;
    this.box.style.setProperty(
      "--columns",
      `minmax(0, 1fr) ${columns.map((key) => `${widthOf(key)}px`).join(" ")}`,
    );
    find(".titles", this.card).replaceChildren(
      ...[BY_NAME, ...columns].map((key) => {
        const button = element(
          "button",
          { title: FIGURES[key]?.meaning },
          FIGURES[key]?.title ?? "region",
        );
        button.onclick = () => this.sortBy(key);
        return element("div", { role: "columnheader", "data-key": key }, button);
      }),
    );
  }

  draw() {
    this.chooseColumns();
    for (const title of find(".titles", this.card).children) {
      if (title.dataset.key !== this.sort?.key) title.removeAttribute("aria-sort");
      else title.setAttribute("aria-sort", this.sort.sign > 0 ? "ascending" : "descending");
    }
    const { firstLine, endLine, offset } = this.scroller;
    const rows = this.shown.slice(firstLine, endLine);
    this.body.style.translate = `0 ${firstLine * ROW_HEIGHT - offset}px`;
    this.body.replaceChildren(...rows.map((row, index) => this.rowElement(row, firstLine + index)));
    if (rows.includes(this.state.selected))
      this.box.setAttribute("aria-activedescendant", `row-${this.state.selected}`);
    else this.box.removeAttribute("aria-activedescendant");
  }

  rowElement(row, line) {
    const { metric, selected } = this.state;
    const cells = this.columns.map((key) => {
      const cell = element("div", { role: "gridcell", class: key }, FIGURES[key].text(metric, row));
      cell.classList.toggle("slight", !FIGURES[key].of(metric, row));
      if (key === "share")
        cell.style.setProperty("--share", `${100 * Math.min(metric.share(row), 1)}%`);
      return cell;
    });
    return element(
      "div",
      {
        role: "row",
        id: `row-${row}`,
        "data-row": row,
        "aria-rowindex": line + 2,
        "aria-level": this.isTree ? metric.level[row] : 1,
        "aria-selected": row === selected,
        "aria-expanded": this.canFold(row) ? Boolean(this.isOpen[row]) : undefined,
      },
      this.nameCell(row),
      ...cells,
    );
  }

  nameCell(row) {
    const { metric, matches, palette } = this.state;
    const depth = this.isTree ? metric.level[row] - 1 : 0;
    const span = (name, text) => element("span", { class: name }, text);
    const swatch = span("swatch");
    swatch.style.background = palette.ofLabel(metric.label[row]);
    const cell = element(
      "div",
      { role: "gridcell", class: matches && !matches[row] ? "name slight" : "name" },
      this.isTree && span("twisty"),
      depth > this.deepestIndent && span("depth", `[${depth}]`),
      metric.addsUp && swatch,
      element("span", { class: "label", title: metric.title(row) }, metric.title(row)),
      metric.open[row] > 0 &&
        span("tag", metric.open[row] > 1 ? `${metric.open[row]} open` : "open"),
      metric.isMarked(row, "partial") &&
        span("tag", metric.isMarked(row, "switchedOff") ? "off" : "partial"),
      !this.isTree &&
        metric.parent[row] > 0 &&
        span("within", `in ${metric.title(metric.parent[row])}`),
    );
    if (this.isTree) cell.style.paddingLeft = `${Math.min(depth, this.deepestIndent) * INDENT}px`;
    return cell;
  }
}
