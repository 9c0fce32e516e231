// Draws figures for the available width, with highlights, and handles pointer and key events.
"use strict";

const NARROW_WIDTH = 520;
const PRINT_WIDTH = 680;
const CHARACTER_WIDTH = 6.6;
const TILE_CHARACTER_WIDTH = 6.7;
const isTouch = matchMedia("(pointer: coarse)").matches;

/** Plotly interprets HTML in any text. */
function escapeHtml(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function wrapText(text, maxLength) {
  return text.match(new RegExp(`\\S.{0,${Math.floor(maxLength) - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
}

/** On a narrow screen, each label goes above its bar, where it has the full width. */
function moveLabelsAboveBars(layout) {
  const {tickvals, ticktext} = layout.yaxis;
  layout.annotations = ticktext.map((text, index) => ({
    text, xref: "paper", x: 0, xanchor: "left", y: tickvals[index] - 0.17, yanchor: "bottom",
    showarrow: false, borderpad: 0,
  }));
  Object.assign(layout.yaxis, {
    showticklabels: false, showgrid: true, tickvals: tickvals.map(index => index + 0.3), range: [ticktext.length - 0.6, -0.8],
  });
  layout.xaxis.zeroline = false;
  layout.height += 11 * ticktext.length + (layout.barmode ? 50 : 0);
  layout.bargap = 0.66;
}

function fitLayout({data: traces, layout}, width) {
  const meta = layout.meta ?? {};
  layout.annotations ??= [];
  if (meta.aspectRatio) layout.height = width * meta.aspectRatio + layout.margin.b;
  if (meta.scalesMarkers && width < 900) {
    layout.height = Math.min(layout.height, Math.max(width * 0.85, 620));
    const scale = (width / 1100) ** 0.6;
    for (const {marker} of traces) if (marker) marker.size = marker.size.map?.(size => size * scale) ?? marker.size * scale ** 0.5;
  }
  if (width < NARROW_WIDTH) {
    if (meta.isBarChart) moveLabelsAboveBars(layout);
    if (meta.aspectRatio) for (const {marker} of traces) if (marker?.size) marker.size = 4;
    layout.legend = {...layout.legend, font: {size: 11}};
    layout.xaxis.nticks = 5;
  }
  const maxLength = (meta.isBarChart && width >= NARROW_WIDTH ? width / 2 : width - 70) / CHARACTER_WIDTH;
  const {title} = layout.xaxis;
  title.text = title.text.split("<br>").flatMap(line => wrapText(line, maxLength)).join("<br>");
  return Object.assign(layout, {width, template: {layout: data.theme}});
}

/** Highlights lines with a colour, bars and tiles with an outline, and points with an annotation. */
function applyHighlights({data: traces, layout}, getCodes) {
  const annotatedCodes = new Set();
  const isHighlighted = ({subjects}) => (subjects.codes ?? [subjects.code]).some(code => getCodes(subjects.kind).includes(code));
  const entityTraces = traces.filter(trace => trace.subjects);
  // The user's highlights replace the lines that are coloured by default.
  if (layout.meta?.backgroundStyle && entityTraces.some(isHighlighted)) {
    for (const trace of entityTraces) Object.assign(trace, layout.meta.backgroundStyle, {hovertemplate: undefined});
  }
  const usedColours = new Set(traces.filter(trace => trace.line?.width > 1).map(trace => trace.line.color));
  const colours = ["#111111", ...data.theme.colorway.filter(colour => !usedColours.has(colour)), "#7A5195"];

  function annotatePoint(kind, code, x, y) {
    if (annotatedCodes.has(code)) return;
    annotatedCodes.add(code);
    const [xPosition, yPosition] = [[layout.xaxis, x], [layout.yaxis, y]].map(([axis, value]) => (axis.type === "log" ? Math.log10(value) : value));
    layout.annotations.unshift({
      x: xPosition, y: yPosition, text: wrapText(names[kind].get(code), 28).slice(0, 2).map(escapeHtml).join("<br>"),
      name: "highlight", ax: 0, ay: -34, arrowhead: 6, arrowwidth: 1.5, arrowcolor: "#111111",
      bgcolor: "#FFF1C9", bordercolor: "#111111", borderpad: 3,
    });
  }

  for (const trace of entityTraces.filter(isHighlighted)) {
    const {kind, code, codes, centre, hovertemplate} = trace.subjects;
    const highlightedCodes = getCodes(kind);
    if (centre) {
      annotatePoint(kind, code, ...centre);
    } else if (code) {
      const color = trace.showlegend ? trace.line.color : colours[highlightedCodes.indexOf(code) % colours.length];
      Object.assign(trace, {line: {color, width: 4}, hovertemplate, hoverinfo: "all", visible: true, opacity: 1, showlegend: true, zorder: 1});
    } else if (trace.type) {
      const mapCodes = (highlightedValue, defaultValue) => codes.map(pointCode => (highlightedCodes.includes(pointCode) ? highlightedValue : defaultValue));
      trace.marker.line = {color: mapCodes("#111111", "white"), width: mapCodes(3, trace.marker.line?.width ?? 0)};
    } else {
      codes.forEach((pointCode, index) => highlightedCodes.includes(pointCode) && annotatePoint(kind, pointCode, trace.x[index], trace.y[index]));
    }
  }
}

/** Hides each label that overlaps an earlier one, or exceeds the chart's bounds. */
function hideOverlappingLabels(container) {
  const bounds = container.getBoundingClientRect();
  const occupiedBoxes = [];
  const changes = {};
  for (const annotation of container.querySelectorAll(".annotation")) {
    const {index} = annotation.dataset;
    const box = annotation.querySelector("rect").getBoundingClientRect();
    const isOverlapping = occupiedBoxes.some(other => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom);
    const isOutside = box.left < bounds.left || box.right > bounds.left + container.layout.width;
    if (container.layout.annotations[index].name === "label" && (isOverlapping || isOutside)) changes[`annotations[${index}].visible`] = false;
    else occupiedBoxes.push(box);
  }
  if (Object.keys(changes).length) Plotly.relayout(container, changes);
}

/** Wraps each label to the size of its drawn tile, since Plotly hides one that is too wide. */
function fitTileLabels(container) {
  const [{labels, hovertext, values, ids}] = container.data;
  const stripHtml = text => new DOMParser().parseFromString(text.replaceAll("<br>", " "), "text/html").body.textContent;
  const truncateText = (text, maxLength) => (text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text);
  const fittedLabels = [...labels];
  for (const {__data__: tile} of container.querySelectorAll(".slice")) {
    const index = ids.indexOf(tile.data.id);
    const maxLength = Math.floor((tile.x1 - tile.x0 - 8) / TILE_CHARACTER_WIDTH);
    const maxLines = Math.floor((tile.y1 - tile.y0 - 6) / 14.5) - 1;
    if (index < 0 || maxLength < 5) continue;
    if (!values[index]) {
      const [, name, share] = stripHtml(labels[index]).match(/^(.*) (\S+)$/s);
      fittedLabels[index] = escapeHtml(maxLength > 10 ? `${truncateText(name, maxLength - share.length - 1)} ${share}` : truncateText(name, maxLength));
    } else if (maxLines > 0) {
      const lines = wrapText(stripHtml(hovertext[index]), maxLength);
      const visibleLines = lines.slice(0, maxLines).map((line, lineIndex) => (lineIndex === maxLines - 1 && lines.length > maxLines ? `${line}…` : line));
      fittedLabels[index] = visibleLines.map(line => escapeHtml(truncateText(line, maxLength))).join("<br>");
    }
  }
  Plotly.restyle(container, {labels: [fittedLabels]}, 0);
}

/** Is synchronous, as the beforeprint event requires. */
function drawFigure(container, original, width, getCodes = getHighlighted) {
  const figure = structuredClone(original);
  const layout = fitLayout(figure, width);
  applyHighlights(figure, getCodes);
  // Touch gestures must scroll the page, so only a mouse zooms.
  const zoomable = Boolean(layout.meta?.zoomable) && !isTouch;
  layout.dragmode = zoomable && "zoom";
  for (const axis of [layout.xaxis, layout.yaxis, layout.yaxis2 ?? {}]) axis.fixedrange = !zoomable;
  const traces = figure.data.filter(trace => trace.visible !== false);
  // Labels are measured as they are drawn, and would otherwise stretch the axes.
  const labels = layout.annotations;
  container.style.height = `${layout.height}px`;
  Plotly.newPlot(container, traces, {...layout, annotations: []}, {
    displaylogo: false, showTips: false, displayModeBar: zoomable && "hover",
    modeBarButtons: [["zoomIn2d", "zoomOut2d", "pan2d", "zoom2d", "resetScale2d"]],
  });
  if (traces[0].type === "treemap") fitTileLabels(container);
  if (labels.length) {
    Plotly.relayout(container, {annotations: labels, "xaxis.autorange": false, "yaxis.autorange": false});
    hideOverlappingLabels(container);
  }
}

class ChartView {
  constructor(picture, figure, table) {
    Object.assign(this, {figure, table, row: -1});
    this.container = picture.querySelector(".chart");
    this.readout = picture.querySelector(".readout");
    this.container.onkeydown = event => this.handleKey(event);
    this.container.onblur = () => {
      if (!this.current) return;
      this.current = null;
      this.drawChart();
    };
    this.container.onclick = event => {
      const name = event.target.closest(".is-name");
      if (name) openEntity(name.dataset.kind, name.dataset.code);
    };
  }

  showsKind(kind) {
    return this.figure.data.some(trace => trace.subjects?.kind === kind);
  }

  drawChart(width = this.container.parentElement.clientWidth) {
    const {container, current} = this;
    this.width = width;
    const [first] = this.figure.data;
    if (first.type === "treemap") first.level = urlState.values.get("basket") ?? "";
    drawFigure(container, this.figure, width, kind => [...getHighlighted(kind), ...(current?.kind === kind ? [current.code] : [])]);
    container.on("plotly_click", event => this.handlePointClick(event.points[0]));
    container.on("plotly_treemapclick", event => this.handleTileClick(event.points[0]));
    container.on("plotly_hover", event => container.classList.toggle("is-over-name", Boolean(this.getPointEntity(event.points[0]))));
    container.on("plotly_unhover", () => container.classList.remove("is-over-name"));
    const {kind, codes} = (this.figure.layout.meta?.isBarChart && this.figure.data[0].subjects) || {};
    container.querySelectorAll(codes ? ".ytick, .annotation" : ":not(*)").forEach((label, index) => {
      if (!codes[index]) return;
      label.classList.add("is-name");
      Object.assign(label.dataset, {kind, code: codes[index]});
    });
  }

  getPointEntity(point) {
    const {kind, code, codes} = point.data.subjects ?? {};
    const pointCode = code ?? codes?.[point.pointNumber];
    return pointCode && {kind, code: pointCode};
  }

  /** A click on a sector's heading toggles its zoom. Returning false cancels Plotly's own zoom. */
  handleTileClick(point) {
    const {ids, values} = this.figure.data[0];
    if (values[point.pointNumber] === 0) {
      const id = ids[point.pointNumber];
      urlState.set("basket", id !== urlState.values.get("basket") && id);
      setTimeout(() => this.drawChart());
    } else {
      this.handlePointClick(point);
    }
    return false;
  }

  /** On a touch screen a tap shows the value, so it offers a link instead of navigating. */
  handlePointClick(point) {
    const subject = this.getPointEntity(point);
    if (subject && isTouch) this.readout.replaceChildren(createEntityLink(subject.kind, subject.code), " →");
    else if (subject) openEntity(subject.kind, subject.code);
  }

  /** The arrow keys step through the chart's rows, and Enter opens the current row's entity. */
  handleKey(event) {
    const {table} = this;
    if (event.key === "Enter" && this.current) openEntity(this.current.kind, this.current.code);
    const offset = {ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Home: -Infinity, End: Infinity}[event.key];
    if (!offset || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.row = Math.max(0, Math.min(table.length - 1, this.row + offset));
    const columns = getVisibleColumns(table);
    this.readout.replaceChildren(...columns.flatMap((column, index) => [
      `${index ? " · " : ""}${column.heading}: `, renderCell(table, column, this.row),
    ]));
    const subject = columns.map(column => getColumnEntity(table, column)).find(Boolean);
    this.current = subject && {kind: subject.kind, code: getCellValue(subject.codes, this.row)};
    clearTimeout(this.redrawTimer);
    if (subject) this.redrawTimer = setTimeout(() => this.drawChart(), 150);
  }
}
