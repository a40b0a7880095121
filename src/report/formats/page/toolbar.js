// The component picker, the search, the theme, and the keys that work everywhere.

class Toolbar {
  constructor(state) {
    this.state = state;
    const [picker, search, keys] = [find("#component"), find("#search"), find("#keys")];
    picker.append(...state.names.map((name) => element("option", {}, name)));
    picker.onchange = () => state.showMetric(picker.selectedIndex);
    search.oninput = () => state.search(search.value);
    const focusTable = () => find("#table .scroller").focus();
    onKeys(search, { ArrowDown: focusTable });

    const switchTheme = () => state.setTheme(this.isDark ? "light" : "dark");
    find("#theme").onclick = switchTheme;
    find("#show-keys").onclick = () => keys.showModal();
    find("button", keys).onclick = () => keys.close();

    const unlessTyping = (action) => (event) =>
      !keys.open && !event.target.matches("input, select") && (action() ?? true);
    onKeys(document, {
      "/": (event) => event.target !== search && search.focus(),
      "?": unlessTyping(() => keys.showModal()),
      c: unlessTyping(() => picker.focus()),
      f: unlessTyping(() => find("#flame .scroller").focus()),
      r: unlessTyping(focusTable),
      t: unlessTyping(switchTheme),
      Escape: (event) => {
        if (keys.open) return false;
        if (state.zoomed && event.target !== search) state.zoom(0);
        else state.search((search.value = ""));
      },
    });
  }

  get isDark() {
    return document.documentElement.dataset.theme === "dark";
  }

  onMetric() {
    const { description, unit } = this.state.metric;
    find("#description").textContent = readableLabel(
      [description, unit && `in ${unit}`].filter(Boolean).join(", "),
    );
    this.onSearch();
    this.onTheme();
  }

  onSearch() {
    const count = this.state.matches?.reduce((sum, match) => sum + match, 0);
    find("#matches").textContent = count === undefined ? "" : counted(count, "match", "matches");
  }

  onTheme() {
    find("#theme").textContent = this.isDark ? "Light" : "Dark";
  }
}
