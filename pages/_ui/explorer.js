// The browser's half of explorer.py. It works nothing out: it looks up the stop that the slider is at, and draws it.
// Every string is set as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = { left: 44, right: 14, top: 20, bottom: 38 };
const HEIGHT = { large: 290, medium: 235, small: 160 };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
const stroke = ({ colour, dashed }) => ({ stroke: colour, "stroke-dasharray": dashed ? "6 3" : "none" });
const nearest = (stops, value) =>
  stops.reduce((best, stop, at) => (Math.abs(stop.value - value) < Math.abs(stops[best].value - value) ? at : best), 0);

function button(text, action, attributes = {}) {
  const node = html("button", { type: "button", ...attributes }, text);
  node.onclick = action;
  return node;
}

function swatch(look) {
  const line = svg("line", { x1: 0, x2: 16, y1: 5, y2: 5, "stroke-width": 3, ...stroke(look) });
  return svg("svg", { class: "swatch", width: 16, height: 10, "aria-hidden": true }, line);
}

function scale(axis, values, from, to) {
  const known = values.filter((value) => value !== null);
  let low = axis.low ?? Math.min(...known);
  let high = axis.high ?? Math.max(...known);
  const margin = axis.unit === "number" ? 0 : (high - low) * 0.08;
  [low, high] = [axis.low ?? low - margin, axis.high ?? high + margin];
  if (!(low < high)) [low, high] = [(low || 0) - (axis.low === null ? 0.01 : 0), (low || 0) + 0.01];
  const rough = (high - low) / Math.max(2, Math.abs(to - from) / (from < to ? 60 : 40));
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((digit) => power * digit >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9);
  const ticks = Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, at) => (first + at) * step);
  const write = (value) =>
    ((axis.unit === "number" ? value : value * 100) + 0)
      .toLocaleString("en-GB", { maximumSignificantDigits: 10 })
      .replace("-", "−") + (axis.unit === "share" ? "%" : "");
  const place = (value) => from + ((value - low) / (high - low)) * (to - from);
  return { ticks, write, place, valueAt: (pixel) => low + ((pixel - from) / (to - from)) * (high - low) };
}

class Plot {
  constructor(chart, height, legend, onDrag) {
    Object.assign(this, { chart, height });
    this.title = html("figcaption");
    this.picture = svg("svg", { role: "img", height, class: onDrag ? "plot draggable" : "plot" });
    this.note = html("p", { class: "note" });
    const keys = legend.map((curve) => html("span", {}, swatch(curve), curve.name));
    this.node = html("figure", {}, this.title, this.picture, html("p", { class: "legend" }, ...keys), this.note);
    if (onDrag) {
      const drag = (event) => onDrag(this.x.valueAt(event.clientX - this.picture.getBoundingClientRect().left));
      this.picture.onpointerdown = (event) => {
        event.preventDefault();
        this.picture.setPointerCapture(event.pointerId);
        drag(event);
      };
      this.picture.onpointermove = (event) => this.picture.hasPointerCapture(event.pointerId) && drag(event);
    }
  }

  layOut() {
    const { chart, height } = this;
    const right = Math.max(this.picture.getBoundingClientRect().width, 160) - MARGIN.right;
    const bottom = (this.bottom = height - MARGIN.bottom);
    const along = (part) => chart.marks.map((mark) => mark[part]);
    const x = (this.x = scale(chart.x, [...chart.curves.flatMap((curve) => curve.x), ...along(1)], MARGIN.left, right));
    const y = (this.y = scale(chart.y, [...chart.heights.flat(), ...along(2)], bottom, MARGIN.top));
    const text = (words, left, top, anchor) => svg("text", { x: left, y: top, "text-anchor": anchor }, words);
    this.lines = chart.curves.map((curve) =>
      svg("path", { class: "curve", "data-group": curve.name, ...stroke(curve) }, svg("title", {}, curve.name)),
    );
    this.marks = svg("g", { class: "marks" });
    this.picture.replaceChildren(
      ...y.ticks.flatMap((tick) => [
        svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y.place(tick), y2: y.place(tick) }),
        text(y.write(tick), MARGIN.left - 6, y.place(tick) + 4, "end"),
      ]),
      ...x.ticks.map((tick) => text(x.write(tick), x.place(tick), bottom + 16, "middle")),
      text(chart.x.label, (MARGIN.left + right) / 2, height - 4, "middle"),
      text(chart.y.label + (chart.y.unit === "points" ? ", in points" : ""), 0, 10, "start"),
      ...this.lines,
      this.marks,
    );
  }

  draw(now, cutoff, note) {
    const { x, y, bottom } = this;
    const dot = (left, top, r, look) => svg("circle", { cx: x.place(left), cy: y.place(top), r, ...look });
    const upright = (at, kind) => svg("line", { class: kind, x1: x.place(at), x2: x.place(at), y1: 18, y2: bottom });
    const marks = [];
    this.title.textContent = now.title;
    this.note.textContent = note ?? "";
    this.picture.setAttribute("aria-label", `${now.title}. ${this.chart.caption}`);
    this.chart.curves.forEach((curve, index) => {
      const points = curve.x.map((left, at) => [left, now.heights[index][at]]).filter(([, top]) => top !== null);
      const path = points.map(([left, top], at) => `${at ? "L" : "M"}${x.place(left)},${y.place(top)}`);
      this.lines[index].setAttribute("d", path.join(""));
      for (const [left, top] of points.filter(([left]) => curve.points || left === cutoff)) {
        marks.push(dot(left, top, left === cutoff ? 4.5 : 2, { fill: curve.colour, "data-group": curve.name }));
      }
    });
    now.marks.forEach(([label, left, top], index) => {
      if (left === null) return;
      if (top === null) return marks.push(upright(left, "audited"));
      const isLast = index === now.marks.length - 1;
      const [across, up] = [x.place(left), y.place(top)];
      const onLeft = across > this.picture.clientWidth / 2;
      const beside = { x: across + (onLeft ? -10 : 10), y: up + (isLast ? 4 : -8), "text-anchor": onLeft ? "end" : "start" };
      marks.push(dot(left, top, isLast ? 6 : 4, { class: isLast ? "here" : "ring" }), svg("text", beside, label));
    });
    if (cutoff !== null) {
      const grip = svg("rect", { class: "here", x: x.place(cutoff) - 6, y: bottom - 8, width: 12, height: 14, rx: 4 });
      marks.unshift(upright(cutoff, "cutoff"), grip);
    }
    this.marks.replaceChildren(...marks);
  }
}

class Explorer {
  constructor(parent, data) {
    this.slider = html("input", { type: "range", min: 0, "aria-label": data.label });
    this.slider.oninput = () => this.moveTo(this.stops[this.slider.valueAsNumber].value);
    this.readout = data.isCutoff ? this.box(data.label) : html("span", { class: "readout" });
    this.shortcuts = html("span", { class: "options" });
    this.options = data.switches.map(([, options], which) =>
      options.map((option, choice) => button(option, () => this.choose(which, choice))),
    );
    const switches = data.switches.map(([label], which) =>
      html("span", { class: "options", role: "group", "aria-label": label }, ...this.options[which]),
    );
    const steps = [
      button("−", () => this.step(-1), { "aria-label": "Lower cutoff" }),
      this.readout,
      button("+", () => this.step(1), { "aria-label": "Higher cutoff" }),
    ];
    const value = data.isCutoff ? html("span", { class: "options" }, ...steps) : this.readout;
    const controls = [html("b", {}, data.label), this.slider, value, this.shortcuts, ...switches];
    this.sentence = html("p", { class: "sentence", role: "status" });
    this.body = html("div");
    this.node = html("div", { class: "fd-explorer" }, html("div", { class: "controls" }, ...controls));
    this.node.append(this.sentence, this.body);
    parent.append(this.node);
    // Nothing is sent while the auditor explores. Once they turn to something else, the page's exports catch up.
    this.node.onpointerleave = () => this.report();
    this.node.addEventListener("focusout", (event) => this.node.contains(event.relatedTarget) || this.report());
    new ResizeObserver(() => this.node.clientWidth !== this.width && this.layOut()).observe(this.node);
  }

  box(label) {
    const box = html("input", { type: "number", step: "any", "aria-label": `${label}, typed` });
    box.oninput = () => (this.typing = true);
    box.onchange = () => {
      this.moveTo(Number.isFinite(box.valueAsNumber) ? box.valueAsNumber : this.value);
      if (this.stop.value !== this.value) this.report(); // Between two stops, only the server can count.
    };
    box.onkeydown = (event) => {
      const steps = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!steps) return;
      event.preventDefault();
      this.step(steps);
    };
    return box;
  }

  get track() {
    const sizes = this.data.switches.map(([, options]) => options.length);
    return this.data.tracks[this.choices.reduce((index, choice, which) => index * sizes[which] + choice, 0)];
  }

  get stops() {
    return this.track.stops;
  }

  get stop() {
    return this.stops[nearest(this.stops, this.value)];
  }

  take(data, send) {
    Object.assign(this, { data, send });
    if (!this.touched) Object.assign(this, { value: data.start, choices: data.choices });
    const labels = JSON.stringify(data.shortcuts);
    if (labels !== this.shortcutsShown) {
      this.shortcuts.replaceChildren(...data.shortcuts.map(([text, value]) => button(text, () => this.moveTo(value))));
    }
    this.shortcutsShown = labels;
    this.build();
  }

  moveTo(value) {
    Object.assign(this, { value, touched: true, unsent: true, typing: false });
    this.draw();
  }

  step(by) {
    this.moveTo((this.stops[nearest(this.stops, this.value) + by] ?? this.stop).value);
  }

  choose(which, choice) {
    Object.assign(this, { choices: this.choices.with(which, choice), touched: true, unsent: true });
    this.build();
  }

  report() {
    if (!this.unsent) return;
    this.unsent = false;
    // The keeper must know of an edit, or this could share a message with its question and redraw the keeper alone.
    this.node.dispatchEvent(new Event("change", { bubbles: true }));
    this.send("position", { value: this.value, choices: this.choices });
  }

  highlight(name) {
    for (const shape of this.body.querySelectorAll(".main [data-group]")) {
      const isGroup = this.data.groups.some((group) => group.name === shape.dataset.group);
      shape.classList.toggle("faded", name !== null && isGroup && shape.dataset.group !== name);
    }
  }

  table() {
    const { columns, groups, caption, label } = this.data;
    this.cells = groups.map(() => columns.slice(1).map(() => html("td")));
    const rows = groups.map((group, place) => {
      const row = html("tr", {}, html("th", { scope: "row" }, swatch(group), group.name), ...this.cells[place]);
      row.onpointerenter = () => this.highlight(group.name);
      row.onpointerleave = () => this.highlight(null);
      return row;
    });
    const head = html("thead", {}, html("tr", {}, ...columns.map((column) => html("th", { scope: "col" }, column))));
    const table = html("table", { "aria-label": `${label}: each group's figures` }, head, html("tbody", {}, ...rows));
    return html("div", { class: "figures" }, table, html("p", { class: "note" }, caption));
  }

  build() {
    const { isCutoff, groups } = this.data;
    const drag = (value) => {
      this.slider.focus({ preventScroll: true });
      this.moveTo(this.stops[nearest(this.stops, value)].value);
    };
    this.plots = this.track.charts.map((chart, place) => {
      const isSmall = isCutoff && place > 0;
      const legend = chart.curves.filter((curve) => isSmall || !groups.some((group) => group.name === curve.name));
      const height = isSmall ? HEIGHT.small : isCutoff ? HEIGHT.large : HEIGHT.medium;
      return new Plot(chart, height * (groups.length > 6 && !isSmall ? 1.35 : 1), legend, isCutoff && drag);
    });
    const [first, ...others] = this.plots.map((plot) => plot.node);
    const main = html("div", { class: "main" }, first, ...(isCutoff ? [] : others), this.table());
    this.body.replaceChildren(main, html("div", { class: "multiples" }, ...(isCutoff ? others : [])));
    this.options.forEach((options, which) =>
      options.forEach((option, choice) => option.setAttribute("aria-pressed", choice === this.choices[which])),
    );
    this.layOut();
  }

  layOut() {
    this.width = this.node.clientWidth;
    this.plots.forEach((plot) => plot.layOut());
    this.draw();
  }

  draw() {
    const { stop, stops, data } = this;
    Object.assign(this.slider, { max: stops.length - 1, value: stops.indexOf(stop) });
    this.slider.setAttribute("aria-valuetext", stop.label);
    if (!data.isCutoff) this.readout.textContent = stop.label;
    else if (!this.typing) this.readout.value = stop.label;
    this.sentence.textContent = stop.sentence;
    [...this.shortcuts.children].forEach((each, at) => each.setAttribute("aria-pressed", data.shortcuts[at][1] === stop.value));
    stop.rows.forEach((row, place) =>
      row.forEach(([figure, note], column) => this.cells[place][column].replaceChildren(figure, html("small", {}, note))),
    );
    this.plots.forEach((plot, place) =>
      plot.draw(stop.charts[place] ?? plot.chart, data.isCutoff ? stop.value : null, stop.notes[place]),
    );
  }
}

export default function ({ data, parentElement, setStateValue }) {
  if (!parentElement.explorer?.node.isConnected) parentElement.explorer = new Explorer(parentElement, data);
  parentElement.explorer.take(data, setStateValue);
}
