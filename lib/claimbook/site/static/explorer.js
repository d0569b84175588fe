// Draws the frames that claimbook.explorers computed, under native sliders.
(() => {
  const HEIGHT = 270;
  const MARGIN = { left: 50, right: 12, top: 8, bottom: 40 };
  const DASHES = { line: "none", dashed: "7 4", dotted: "2 3" };

  const fill = (node, attributes, children) => {
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    node.append(...children);
    return node;
  };
  const html = (tag, attributes, ...children) =>
    fill(document.createElement(tag), attributes, children);
  const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  // An axis of length 1 does not follow its slider.
  const pick = (frames, stops) => stops.reduce((rest, stop) => rest[stop % rest.length], frames);

  function ticks([low, high]) {
    const power = 10 ** Math.floor(Math.log10((high - low) / 6));
    const step = [1, 2, 5, 10].map((k) => k * power).find((size) => (high - low) / size <= 6);
    const first = Math.ceil(low / step);
    const count = Math.floor(high / step + 1e-9) - first + 1;
    return Array.from({ length: count }, (_, k) => +((first + k) * step).toPrecision(6));
  }

  function mark(kind, colour, xs, ys, X, Y) {
    const path = (values) => xs.map((x, k) => `${X(x).toFixed(1)},${Y(values[k]).toFixed(1)}`);
    if (kind === "band") {
      const points = [...path(ys[0]), ...path(ys[1]).reverse()].join(" ");
      return svg("polygon", { points, fill: colour, opacity: 0.25 });
    }
    if (kind in DASHES) {
      const pen = { stroke: colour, "stroke-width": 2, "stroke-dasharray": DASHES[kind] };
      return svg("polyline", { points: path(ys).join(" "), fill: "none", ...pen });
    }
    const look = kind === "dots" ? { r: 1.6, fill: colour } : { r: 5.5, fill: "none", stroke: colour, "stroke-width": 2 };
    return svg("g", {}, ...xs.map((x, k) => svg("circle", { cx: X(x), cy: Y(ys[k]), ...look })));
  }

  function plot(panel, spec, stops, width) {
    const inner = {
      width: width - MARGIN.left - MARGIN.right,
      height: HEIGHT - MARGIN.top - MARGIN.bottom,
    };
    const share = ([low, high], value) => (value - low) / (high - low);
    const X = (x) => inner.width * share(panel.xlim, x);
    const Y = (y) => inner.height * (1 - share(panel.ylim, y));
    const text = (x, y, words, more = {}) =>
      svg("text", { x, y, "text-anchor": "middle", ...more }, words);
    const rule = (x1, y1, x2, y2) => svg("line", { x1, y1, x2, y2, stroke: "#e4e4e4" });
    const marks = panel.series.map(({ kind, colour, x, y }) =>
      mark(kind, spec.colours[colour], pick(x, stops), pick(y, stops), X, Y),
    );
    const frame = svg(
      "g",
      { transform: `translate(${MARGIN.left} ${MARGIN.top})` },
      ...ticks(panel.xlim).flatMap((x) => [
        rule(X(x), 0, X(x), inner.height),
        text(X(x), inner.height + 15, x),
      ]),
      ...ticks(panel.ylim).flatMap((y) => [
        rule(0, Y(y), inner.width, Y(y)),
        text(-6, Y(y) + 4, y, { "text-anchor": "end" }),
      ]),
      text(inner.width / 2, inner.height + 33, panel.xlabel),
      text(-inner.height / 2, -37, panel.ylabel, { transform: "rotate(-90)" }),
      // A nested svg clips what leaves the axes.
      svg("svg", inner, ...marks),
    );
    return svg("svg", { width, height: HEIGHT, role: "img", "aria-label": spec.alt }, frame);
  }

  function legend(panel, spec) {
    const same = (value) => value;
    const entries = panel.series.map(({ kind, colour, label }) => {
      const xs = kind === "dots" || kind === "rings" ? [11] : [0, 22];
      const ys = kind === "band" ? [[1, 1], [13, 13]] : [7, 7];
      const sample = mark(kind, spec.colours[colour], xs, ys, same, same);
      return html("span", {}, svg("svg", { width: 22, height: 14, "aria-hidden": true }, sample), label);
    });
    return html("div", { class: "cb-legend" }, ...entries);
  }

  for (const root of document.querySelectorAll(".cb-explorer")) {
    const spec = JSON.parse(root.dataset.explorer);
    const inputs = spec.sliders.map(({ stops, start }) =>
      html("input", { type: "range", min: 0, max: stops.length - 1, value: start }),
    );
    const names = inputs.map(() => html("span", {}));
    const holders = spec.panels.map(() => html("div", {}));
    const readout = html("p", { class: "cb-readout", "aria-live": "polite" });
    const draw = () => {
      const stops = inputs.map((input) => input.valueAsNumber);
      spec.sliders.forEach((slider, k) => {
        names[k].textContent = `${slider.label} = ${slider.stops[stops[k]]}`;
        inputs[k].setAttribute("aria-valuetext", slider.stops[stops[k]]);
      });
      readout.textContent = pick(spec.readout, stops);
      holders.forEach((holder, k) =>
        holder.replaceChildren(plot(spec.panels[k], spec, stops, holder.clientWidth || 300)),
      );
    };
    const panels = spec.panels.map((panel, k) => html("div", {}, legend(panel, spec), holders[k]));
    root.append(
      html(
        "div",
        { class: "cb-moving" },
        ...inputs.map((input, k) => html("label", {}, names[k], input)),
        html("div", { class: "cb-panels" }, ...panels),
        readout,
      ),
    );
    root.addEventListener("input", draw);
    new ResizeObserver(() => requestAnimationFrame(draw)).observe(root);
    draw();
  }
})();
