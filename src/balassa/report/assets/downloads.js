// Downloads a chart as CSV, or as an image with its title, warnings and source.
"use strict";

const IMAGE_WIDTH = 1200;
const MARGIN = 28;
const PNG_SCALE = 2;

function downloadBlob(blob, card, extension) {
  const title = [data.subject, card.querySelector("h3").textContent];
  const name = normalizeText(title.filter(Boolean).join(" ")).replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
  const href = URL.createObjectURL(blob);
  createElement("a", {href, download: `${name.slice(0, 120)}.${extension}`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function createSvgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Redraws the chart at a fixed width, so that the image does not depend on the window. */
async function renderSvg(card) {
  const {figure, source} = data.charts[card.id];
  const container = document.body.appendChild(createElement("div", {style: "position: fixed; top: 100%"}));
  const chartWidth = IMAGE_WIDTH - 2 * MARGIN;
  drawFigure(container, figure, chartWidth);
  const {height} = container.layout;
  const text = await Plotly.toImage(container, {format: "svg", width: chartWidth, height, imageDataOnly: true});
  Plotly.purge(container);
  container.remove();

  const parts = [createSvgElement("rect", {width: "100%", height: "100%", fill: "white"})];
  let y = MARGIN / 2;
  function appendParagraph(paragraph, size, fill, weight = 400) {
    for (const line of wrapText(paragraph, chartWidth / (size * (weight > 400 ? 0.62 : 0.54)))) {
      y += 1.4 * size;
      parts.push(createSvgElement("text", {x: MARGIN, y, fill, "font-size": size, "font-weight": weight}, line));
    }
    y += 6;
  }
  appendParagraph([data.subject, card.querySelector("h3").textContent].filter(Boolean).join(": "), 22, "#1F2933", 700);
  appendParagraph(card.querySelector("figcaption p").textContent, 13, "#52606D");
  for (const warning of data.warnings) appendParagraph(warning, 14, "#B34700", 700);
  const chartSvg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  parts.push(createSvgElement("g", {transform: `translate(${MARGIN} ${y + 10})`}, chartSvg));
  y += height + 14;
  appendParagraph(source, 12, "#52606D");
  const size = {width: IMAGE_WIDTH, height: Math.ceil(y + MARGIN / 2)};
  const svg = createSvgElement("svg", {...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": data.theme.font.family}, ...parts);
  return new Blob([new XMLSerializer().serializeToString(svg)], {type: "image/svg+xml"});
}

async function renderPng(card) {
  const image = createElement("img", {src: URL.createObjectURL(await renderSvg(card))});
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
