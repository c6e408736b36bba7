// Filters, traces and keys for the grid. Without this script every row and trace is shown.
(() => {
  "use strict";
  const grid = document.getElementById("grid");
  if (!grid) return;
  const form = document.getElementById("filters");
  const suites = [...grid.querySelectorAll(".suite")];
  const buttonsOf = (suite) => [...suite.rows[0].querySelectorAll("button")];
  const shownSuites = () => suites.filter((suite) => !suite.hidden);
  const texts = new Map();
  let tabStop = null;

  function textOf(suite) {
    if (!texts.has(suite)) texts.set(suite, suite.textContent.toLowerCase());
    return texts.get(suite);
  }

  function passes(suite, { text, environment, ...facets }) {
    const runsThere = () =>
      buttonsOf(suite).some((button) => button.dataset.column === environment.slice(1));
    return (
      Object.entries(facets).every(([name, value]) => !value || suite.dataset[name] === value) &&
      (!environment || runsThere() === environment.startsWith("+")) &&
      (text.toLowerCase().match(/\S+/g) ?? []).every((word) => textOf(suite).includes(word))
    );
  }

  function filter() {
    const wanted = Object.fromEntries(new FormData(form));
    let heading;
    for (const body of grid.tBodies) {
      if (body.matches(".heading")) heading = body;
      body.hidden = body === heading || !passes(body, wanted);
      heading.hidden &&= body.hidden;
    }
    const shown = shownSuites();
    form.elements.shown.value = `${shown.length} of ${suites.length} shown`;
    grid.hidden = !shown.length;
    document.getElementById("nothing").hidden = !grid.hidden;
    if (shown.length) setTabStop(buttonsOf(shown[0])[0]);
  }

  // A cell shows its own trace, and the suite's name shows them all. `null` closes the row.
  function open(suite, button) {
    for (const each of buttonsOf(suite)) each.ariaExpanded = String(each === button);
    suite.classList.toggle("open", Boolean(button));
    const column = button?.dataset.column;
    for (const part of suite.rows[1].querySelectorAll("section")) {
      part.hidden = column !== undefined && part.dataset.column !== column;
    }
  }

  // The grid is one stop for the Tab key, however many suites it has.
  function setTabStop(button) {
    if (tabStop) tabStop.tabIndex = -1;
    tabStop = button;
    button.tabIndex = 0;
  }

  function neighbour(button, key) {
    const suite = button.closest(".suite");
    const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (across) return buttonsOf(suite)[buttonsOf(suite).indexOf(button) + across];
    const shown = shownSuites();
    const at = shown.indexOf(suite);
    const row = shown[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: shown.length - 1 }[key]];
    const buttons = row ? buttonsOf(row) : [];
    return buttons.find((each) => each.dataset.column === button.dataset.column) ?? buttons[0];
  }

  grid.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    setTabStop(button);
    open(button.closest(".suite"), button.ariaExpanded === "true" ? null : button);
  });
  grid.addEventListener("keydown", (event) => {
    if (!event.target.matches("button") || event.altKey || event.metaKey) return;
    if (event.key === "Escape") open(event.target.closest(".suite"), null);
    const next = neighbour(event.target, event.key);
    if (!next) return;
    event.preventDefault();
    setTabStop(next);
    next.focus();
  });
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());

  for (const button of suites.flatMap(buttonsOf)) {
    button.tabIndex = -1;
    button.ariaExpanded = "false";
  }
  filter();
})();
