// Initializes the search boxes, tables, charts and their buttons, and handles printing.
"use strict";

const chartViews = [];
const tableViews = [];
let isPrinting = false;

function initializeCard(card) {
  const table = data.tables[data.charts[card.id].table];
  const [picture, rows, sql] = [".picture", ".rows", ".sql"].map(part => card.querySelector(part));
  if (picture) chartViews.push(new ChartView(picture, data.charts[card.id].figure, table));
  const ensureTableView = () => rows.firstChild || tableViews.push(new TableView(rows, card.id, table));
  const toggleElement = (part, button) => {
    part.hidden = !part.hidden;
    button.ariaExpanded = !part.hidden;
  };
  const actions = {
    rows: button => {
      ensureTableView();
      toggleElement(rows, button);
      urlState.set(`${card.id}.table`, !rows.hidden && "open");
    },
    sql: button => toggleElement(sql, button),
    csv: () => downloadBlob(new Blob([formatCsv(table)], {type: "text/csv"}), card, "csv"),
    svg: async () => downloadBlob(await renderSvg(card), card, "svg"),
    png: async () => downloadBlob(await renderPng(card), card, "png"),
  };
  for (const button of card.querySelectorAll(".tools button")) button.onclick = () => actions[button.dataset.action](button);
  if (!rows.hidden) ensureTableView();
  else if (urlState.values.has(`${card.id}.table`)) card.querySelector("[data-action=rows]").click();
}

const SEARCH_ACTIONS = {
  open: openEntity,
  highlight: setHighlight,
  find(kind, code) {
    setHighlight(kind, code);
    const marks = document.querySelectorAll(".is-highlighted, .annotation-arrow-g");
    const isInView = mark => mark.getBoundingClientRect().top > 0 && mark.getBoundingClientRect().bottom < innerHeight;
    if (![...marks].some(isInView)) marks[0]?.scrollIntoView({block: "center"});
  },
  compare(kind, code) {
    urlState.set("locations", [document.querySelector("[data-compared]").dataset.compared, code].filter(Boolean).join(","));
    location.reload();
  },
};

document.querySelectorAll("input[data-kinds]").forEach((input, index) => attachSearchBox(input, index, SEARCH_ACTIONS[input.dataset.action]));
document.querySelectorAll("figure").forEach(initializeCard);
renderHighlights();

document.addEventListener("highlight", ({detail: kind}) => {
  renderHighlights();
  tableViews.forEach(view => view.drawRows());
  chartViews.filter(view => view.showsKind(kind)).forEach(view => view.drawChart());
});
document.addEventListener("click", event => {
  const link = event.target.closest("a[data-code]");
  if (!link || isExplorer) return;
  event.preventDefault();
  openEntity(link.dataset.kind, link.dataset.code);
});

addEventListener("beforeprint", () => {
  isPrinting = true;
  chartViews.forEach(view => view.drawChart(PRINT_WIDTH));
  tableViews.forEach(view => view.drawForPrint());
});
addEventListener("afterprint", () => {
  isPrinting = false;
  tableViews.forEach(view => view.drawRows());
  drawCharts();
});
addEventListener("resize", () => {
  clearTimeout(drawCharts.timer);
  drawCharts.timer = setTimeout(drawCharts, 150);
});

async function drawCharts() {
  for (const view of chartViews) {
    if (isPrinting || view.width === view.container.parentElement.clientWidth) continue;
    view.drawChart();
    // Yields to the browser, so that it paints each chart before the next is drawn.
    await new Promise(resolve => setTimeout(resolve));
  }
}

drawCharts().then(() => {
  document.body.dataset.drawn = "all";
});
