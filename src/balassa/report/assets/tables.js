// Renders a chart's rows as a sortable, filterable table, and as CSV.
"use strict";

const INITIAL_ROW_COUNT = 15;
const PAGE_SIZE = 250;

const createFormatter = options => new Intl.NumberFormat("en", {signDisplay: "negative", ...options}).format;
const fixDecimals = digits => ({minimumFractionDigits: digits, maximumFractionDigits: digits});
const FORMATS = {
  0: createFormatter(fixDecimals(0)),
  2: createFormatter(fixDecimals(2)),
  4: createFormatter(fixDecimals(4)),
  number: createFormatter({maximumSignificantDigits: 3, maximumFractionDigits: 0, roundingPriority: "morePrecision"}),
  amount: createFormatter({notation: "compact", maximumSignificantDigits: 3}),
  percent: createFormatter({style: "percent", ...fixDecimals(1)}),
  year: String,
  text: value => (typeof value === "boolean" ? (value ? "yes" : "no") : value),
};

function getCellValue(column, row) {
  return (column.dictionary ? column.dictionary[column.values[row]] : column.values[row]) ?? null;
}

function findColumn(table, name) {
  return table.columns.find(column => column.name === name);
}

/** Returns the kind of entity that `column` holds, if any, and the column of its codes. */
function getColumnEntity(table, column) {
  const [, code, kind] = column.name.match(/^((?:other_)?(location|product))(?:_name)?$/) ?? [];
  return kind && {kind, codes: findColumn(table, code)};
}

/** Omits empty columns, and code columns that duplicate their name column. */
function getVisibleColumns(table) {
  table.visibleColumns ??= table.columns.filter(column => {
    const nameColumn = findColumn(table, `${column.name}_name`);
    if (nameColumn && (column.name.endsWith("location") || column.dictionary?.[0] === nameColumn.dictionary?.[0])) return false;
    return column.dictionary ? column.dictionary.length : column.values.some(value => value !== null);
  });
  return table.visibleColumns;
}

/** Narrow screens hide the "minor" columns, so that the numeric ones fit. */
function getCellClass(table, column) {
  if (column.format !== "text") return "number";
  if (column.name.endsWith("_name")) return "name";
  const isMinor = findColumn(table, `${column.name}_name`) || (column.name === "sector" && findColumn(table, "product"));
  return isMinor ? "minor" : "";
}

function renderCell(table, column, row) {
  const value = getCellValue(column, row);
  const subject = getColumnEntity(table, column);
  if (value === null) return "–";
  if (!subject || findColumn(table, `${column.name}_name`)) return FORMATS[column.format](value);
  return createEntityLink(subject.kind, getCellValue(subject.codes, row), column === subject.codes ? undefined : value);
}

function formatCsv(table) {
  const formula = new RegExp(data.formulaPattern);
  const formatCell = value => {
    if (typeof value !== "string") return value ?? "";
    const text = formula.test(value) ? `'${value}` : value;
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = Array.from({length: table.length}, (_, row) => table.columns.map(column => formatCell(getCellValue(column, row))));
  // Excel needs the byte order mark to detect UTF-8.
  return `\ufeff${[table.columns.map(column => column.name), ...lines].join("\n")}\n`;
}

class TableView {
  constructor(container, name, table) {
    Object.assign(this, {container, name, table, limit: INITIAL_ROW_COUNT, columns: getVisibleColumns(table)});
    this.headings = this.columns.map(column => {
      const button = createElement("button", {onclick: () => this.sortByColumn(column)}, column.heading);
      return createElement("th", {scope: "col", className: getCellClass(table, column)}, button);
    });
    this.body = createElement("tbody");
    this.count = createElement("span");
    this.more = createElement("button", {onclick: () => this.drawRows(this.limit += PAGE_SIZE)});
    const grid = createElement("table", {}, createElement("thead", {}, createElement("tr", {}, ...this.headings)), this.body);
    container.append(
      table.length > INITIAL_ROW_COUNT ? this.createFilters() : "",
      createElement("div", {className: "scroller"}, grid),
      createElement("p", {className: "count"}, this.count, this.more),
    );
    this.drawRows();
  }

  getSetting(key) {
    return urlState.values.get(`${this.name}.${key}`) ?? "";
  }

  updateSetting(key, value) {
    urlState.set(`${this.name}.${key}`, value);
    this.drawRows();
  }

  createFilters() {
    const oninput = key => event => this.updateSetting(key, event.target.value);
    const text = createElement("input", {
      type: "search", placeholder: "Filter the rows", ariaLabel: "Filter the rows",
      value: this.getSetting("filter"), oninput: oninput("filter"),
    });
    const sectors = findColumn(this.table, "sector")?.dictionary ?? [];
    const options = sectors.toSorted().map(sector => new Option(sector, sector, false, sector === this.getSetting("sector")));
    const picker = createElement("select", {ariaLabel: "Sector", oninput: oninput("sector")}, new Option("All sectors", ""), ...options);
    return createElement("div", {className: "filters"}, text, sectors.length > 1 ? picker : "");
  }

  sortByColumn(column) {
    const first = column.format === "text" || column.name.endsWith("rank") ? column.name : `-${column.name}`;
    const reverse = first === column.name ? `-${column.name}` : column.name;
    this.updateSetting("sort", this.getSetting("sort") === first ? reverse : first);
  }

  /** Returns the sorted indexes of the rows that pass the filters, with nulls last. */
  selectRows() {
    const {table} = this;
    let rows = Array.from({length: table.length}, (_, row) => row);
    for (const word of normalizeText(this.getSetting("filter")).split(/\s+/).filter(Boolean)) {
      const predicates = table.columns.map(column => {
        const matches = column.dictionary?.map(text => normalizeText(text).replaceAll(" ", "").includes(word));
        return matches ? row => matches[column.values[row]] : row => column.format === "year" && column.values[row] === +word;
      });
      rows = rows.filter(row => predicates.some(predicate => predicate(row)));
    }
    const sectors = findColumn(table, "sector");
    if (sectors && this.getSetting("sector")) rows = rows.filter(row => getCellValue(sectors, row) === this.getSetting("sector"));
    const sortColumn = findColumn(table, this.getSetting("sort").replace(/^-/, ""));
    const sign = this.getSetting("sort").startsWith("-") ? -1 : 1;
    this.columns.forEach((column, index) => {
      this.headings[index].ariaSort = column !== sortColumn ? null : sign > 0 ? "ascending" : "descending";
    });
    const compare = sortColumn?.dictionary ? new Intl.Collator("en").compare : (a, b) => a - b;
    return !sortColumn ? rows : rows.sort((first, second) => {
      const [a, b] = [getCellValue(sortColumn, first), getCellValue(sortColumn, second)];
      return a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b);
    });
  }

  /** Highlighted rows are shown even where they lie beyond the limit. */
  drawRows(limit = this.limit) {
    const {table} = this;
    const subjects = this.columns.map(column => getColumnEntity(table, column)).filter(Boolean)
      .map(({kind, codes}) => ({codes, highlightedCodes: getHighlighted(kind)}));
    const isHighlighted = row => subjects.some(({codes, highlightedCodes}) => highlightedCodes.includes(getCellValue(codes, row)));
    const rows = this.selectRows();
    const visibleRows = [...rows.slice(0, limit), ...rows.slice(limit).filter(isHighlighted).slice(0, INITIAL_ROW_COUNT)];
    this.body.replaceChildren(...visibleRows.map(row => createElement(
      "tr",
      {className: isHighlighted(row) ? "is-highlighted" : ""},
      ...this.columns.map(column => createElement("td", {className: getCellClass(table, column)}, renderCell(table, column, row))),
    )));
    const hiddenCount = rows.length - visibleRows.length;
    const filtered = rows.length < table.length ? `, filtered from ${FORMATS[0](table.length)}` : "";
    this.count.textContent = hiddenCount || filtered ? `${FORMATS[0](visibleRows.length)} of ${FORMATS[0](rows.length)} rows${filtered}.` : "";
    this.more.textContent = hiddenCount > PAGE_SIZE ? `Show ${PAGE_SIZE} more` : "Show all";
    this.more.hidden = !hiddenCount;
  }

  /** Prints all rows of a table of up to PAGE_SIZE, and the visible rows of a longer one. */
  drawForPrint() {
    this.drawRows(this.table.length <= PAGE_SIZE ? PAGE_SIZE : this.limit);
  }
}
