// Links to, search for and highlighting of entities: locations and products.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const names = {location: new Map(data.names.location), product: new Map(data.names.product)};
// In the explorer a link opens the entity's page. In a report it toggles the highlight.
const linkQuery = document.querySelector("meta[name=link-query]")?.content;
const isExplorer = linkQuery !== undefined;
const MAX_MATCHES = 10;

/** Children that are strings become text, never markup. */
function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Sorting, filters and highlights are stored in the query string, so that a URL shares them. */
const urlState = {
  values: new URLSearchParams(location.search),
  set(key, ...values) {
    this.values.delete(key);
    values.filter(Boolean).forEach(value => this.values.append(key, value));
    const url = new URL(location);
    url.search = this.values;
    // An email client's preview has a URL that cannot be replaced.
    if (/^(http|file):/.test(url.protocol)) history.replaceState(null, "", url);
  },
};

function getEntityUrl(kind, code) {
  return isExplorer ? `/${kind}/${encodeURIComponent(code)}${linkQuery}` : "#";
}

function createEntityLink(kind, code, text = names[kind].get(code) ?? code) {
  const link = createElement("a", {href: getEntityUrl(kind, code)}, text);
  Object.assign(link.dataset, {kind, code});
  return link;
}

function openEntity(kind, code) {
  if (isExplorer) location.href = getEntityUrl(kind, code);
  else setHighlight(kind, code, !getHighlighted(kind).includes(code));
}

function getHighlighted(kind) {
  return urlState.values.getAll(`highlight-${kind}`).filter(code => names[kind].has(code));
}

function setHighlight(kind, code, isEnabled = true) {
  const others = getHighlighted(kind).filter(other => other !== code);
  urlState.set(`highlight-${kind}`, ...others, isEnabled && code);
  document.dispatchEvent(new CustomEvent("highlight", {detail: kind}));
}

function renderHighlights() {
  const chips = Object.keys(names).flatMap(kind => getHighlighted(kind).map(code => {
    const name = names[kind].get(code);
    const onclick = () => setHighlight(kind, code, false);
    const text = name.length > 32 ? `${name.slice(0, 31)}…` : name;
    return createElement("button", {onclick, ariaLabel: `Stop highlighting ${name}`}, `${text} ×`);
  }));
  document.getElementById("highlighted")?.replaceChildren(...chips);
  for (const link of document.querySelectorAll(".groups a")) {
    link.classList.toggle("is-highlighted", getHighlighted(link.dataset.kind).includes(link.dataset.code));
  }
}

/** Removes case and accents, so that "cote" finds Côte d'Ivoire. */
function normalizeText(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

let searchIndex;

/** Ranks exact matches of a code or name first, then prefixes, word prefixes and substrings. */
function findMatches(text, kinds) {
  searchIndex ??= Object.keys(names).flatMap(kind => [...names[kind]].map(([code, name]) => (
    {kind, code, name, keys: [normalizeText(code), normalizeText(name).replaceAll(" ", "")], text: normalizeText(name)}
  )));
  const words = normalizeText(text).split(/\s+/).filter(Boolean);
  const joinedWords = words.join("");
  const predicates = [
    item => item.keys.includes(joinedWords),
    item => item.keys.some(key => key.startsWith(joinedWords)),
    item => words.every(word => item.text.includes(` ${word}`) || item.text.startsWith(word)),
    item => words.every(word => item.text.includes(word)),
  ];
  const candidates = words.length ? searchIndex.filter(item => kinds.includes(item.kind)) : [];
  return [...new Set(predicates.flatMap(predicate => candidates.filter(predicate)))].slice(0, MAX_MATCHES);
}

/** Turns `input` into a combobox, which calls `onSelect(kind, code)`. */
function attachSearchBox(input, boxIndex, onSelect) {
  const list = createElement("ul", {id: `matches-${boxIndex}`, role: "listbox", hidden: true, ariaLabel: "Matches"});
  const box = createElement("div", {className: "search"});
  input.replaceWith(box);
  box.append(input, list);
  Object.assign(input, {role: "combobox", autocomplete: "off", ariaAutoComplete: "list", ariaExpanded: "false"});
  input.setAttribute("aria-controls", list.id);
  let matches = [];
  let activeIndex = 0;

  function selectMatch(item) {
    input.value = "";
    renderMatches([]);
    onSelect(item.kind, item.code);
  }

  function renderMatches(items, isOpen = items.length > 0) {
    matches = items;
    const rows = matches.map((item, index) => createElement(
      "li",
      {id: `${list.id}-${index}`, role: "option", ariaSelected: index === activeIndex, onclick: () => selectMatch(item)},
      item.name,
      createElement("small", {}, item.code === item.name ? "" : item.code),
    ));
    const emptyMessage = input.form ? "No name has this. Enter tries other names." : "Nothing matches.";
    list.replaceChildren(...(rows.length ? rows : [createElement("li", {className: "quiet"}, emptyMessage)]));
    list.hidden = !isOpen;
    input.ariaExpanded = isOpen;
    input.setAttribute("aria-activedescendant", rows[activeIndex]?.id ?? "");
  }

  input.oninput = () => {
    activeIndex = 0;
    renderMatches(findMatches(input.value, input.dataset.kinds), input.value.trim() !== "");
  };
  input.onblur = () => renderMatches([]);
  // Keeps the focus in the input, so that the list is still there for the click.
  list.onmousedown = event => event.preventDefault();
  input.onkeydown = event => {
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (!matches.length || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return selectMatch(matches[activeIndex]);
    activeIndex = (activeIndex + step + matches.length) % matches.length;
    renderMatches(matches);
  };
}
