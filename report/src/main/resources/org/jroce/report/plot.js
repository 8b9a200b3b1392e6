// Draws each figure that carries a plot (see PlotFigure.java), and gives it a legend and the means to zoom.
"use strict";

/**
 * @typedef {(number | null)[]} PlotValues
 * @typedef {{name: string, classes: string, strong: boolean, group: string, note: string, values: PlotValues}} PlotLine
 * @typedef {{quantity: string, unit: string, keeps_peaks: boolean, start_us: number, step_us: number,
 *   warmup_us: number, lines: PlotLine[]}} PlotData
 * @typedef {{name: string, factor: number}} PlotUnit
 */

const PLOT_HEIGHT_PX = 190;
/** Points that are closer than this make a scribble, so their steps are merged. */
const PX_PER_POINT = 4;
/** A line is jagged if it turns sharply at more than this share of its points. */
const JAGGED_SHARE = 0.42;
const FEWEST_SMOOTHED_POINTS = 16;
const FEWEST_STEPS_IN_VIEW = 8;
/** On a longer case's time axis, a case that is this many times shorter could not be read. */
const MUCH_SHORTER = 4;
const CASES_SHOWN_AT_FIRST = 8;
/** In each of these, a unit is a thousand times the one before it. */
const PLOT_UNITS = [["us", "ms", "s"], ["b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s"], ["B", "KB", "MB", "GB"]];

/**
 * The unit in which values up to this one have few digits.
 * @param {string} unit
 * @param {number} highest
 * @returns {PlotUnit}
 */
function unitFor(unit, highest) {
  const units = PLOT_UNITS.find((each) => each.includes(unit)) ?? [unit];
  const own = units.indexOf(unit);
  const best = Math.max(0, Math.min(units.length - 1, own + Math.floor(Math.log10(highest / 2 || 1) / 3)));
  return { name: units[best], factor: 1000 ** (own - best) };
}

/**
 * @param {number} value
 * @param {PlotUnit} unit
 */
function inUnit(value, unit, digits = 4) {
  return `${Number((value * unit.factor).toPrecision(digits))} ${unit.name.startsWith("%") ? "%" : unit.name}`.trim();
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 */
function addChild(parent, tag, className = "", textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

/**
 * Makes one point out of each run of steps. A step counts towards the two points around it, more towards the nearer,
 * because a plain mean of each run would turn a fast oscillation into a false slow one. Each step counts once in all,
 * so the line keeps its mean.
 * @param {PlotValues} values
 * @param {number} steps
 * @param {boolean} keepsPeaks
 */
function mergeSteps(values, steps, keepsPeaks) {
  // A few steps that are left over join the last run, since by themselves they would make a false dip or spike.
  const count = Math.max(1, Math.round(values.length / steps));
  return Array.from({ length: count }, (_, point) => {
    const end = point === count - 1 ? values.length : (point + 1) * steps;
    const own = values.slice(point * steps, end).filter((value) => value !== null);
    if (own.length === 0 || keepsPeaks) {
      return own.length === 0 ? null : Math.max(...own);
    }
    let sum = 0;
    let weights = 0;
    for (let step = (point - 1) * steps; step < (point + 2) * steps; step++) {
      const value = values[step] ?? null;
      const place = Math.max(0, Math.min(count - 1, (step + 0.5) / steps - 0.5));
      const weight = value === null ? 0 : Math.max(0, 1 - Math.abs(place - point));
      sum += weight * Number(value);
      weights += weight;
    }
    return sum / weights;
  });
}

/** @param {number} us */
function asTime(us) {
  return inUnit(us, unitFor("us", 2 * us), 3);
}

/** One figure. */
class PlotView {
  /**
   * @param {HTMLElement} figure
   * @param {PlotGroup} group
   */
  constructor(figure, group) {
    this.figure = figure;
    this.group = group;
    this.row = figure.closest(".plot-row") ?? figure;
    /** @type {PlotData} */
    this.plot = JSON.parse(figure.dataset.plot ?? "");
    this.steps = this.plot.lines[0].values.length;
    this.lengthUs = this.steps * this.plot.step_us;
    this.yName = addChild(figure, "div", "note plot-y");
    this.area = addChild(figure, "div", "plot-area");
    this.xName = addChild(figure, "div", "note plot-x");
    this.readout = Object.assign(addChild(this.area, "div", "plot-readout"), { hidden: true });
    const legend = addChild(figure, "div", "plot-legend");
    // A later line is drawn over an earlier one.
    this.lines = this.plot.lines
      .map((line) => ({ ...line, button: this.addToLegend(legend, line), isShown: true, points: line.values }))
      .sort((a, b) => Number(a.strong) - Number(b.strong));
    this.timesUs = [0];
    /** @type {[number, number]} */
    this.rangeUs = [0, this.lengthUs];
    this.stepsPerPoint = 1;
    this.highest = 1;
    this.xUnit = unitFor("us", this.lengthUs);
    this.yUnit = unitFor(this.plot.unit, 0);
    /** @type {uPlot | undefined} */
    this.chart = undefined;

    const title = [...this.row.querySelectorAll("h3"), ...figure.querySelectorAll("figcaption")];
    this.area.ariaLabel = `Plot: ${title.map((part) => part.textContent).join(", ")}`;
    this.area.role = "group";
    this.area.tabIndex = 0;
    this.area.addEventListener("keydown", (event) => group.onKey(event));
    this.area.addEventListener("dblclick", () => group.zoomTo(0, 1));
  }

  /**
   * @param {HTMLElement} legend
   * @param {PlotLine} line
   */
  addToLegend(legend, line) {
    const last = legend.lastElementChild;
    const entries = last?.getAttribute("data-group") === line.group ? last : addChild(legend, "div");
    if (entries !== last && line.group) {
      addChild(entries, "span", "note", `${line.group}:`);
    }
    entries.setAttribute("data-group", line.group);
    const text = line.note ? `${line.name}, ${line.note}` : line.name;
    const button = addChild(entries, "button", line.classes + (line.strong ? " strong" : ""), text);
    button.ariaPressed = "true";
    button.addEventListener("click", () => this.group.showLine(this.row, line.name, button.ariaPressed !== "true"));
    return button;
  }

  /**
   * Works out the points for this part of the time, and the highest that is in view.
   * @param {number} fromUs
   * @param {number} toUs
   * @param {number} pxPerPoint 0 for a point at each step
   */
  look(fromUs, toUs, pxPerPoint) {
    const stepUs = this.plot.step_us;
    const wanted = (((toUs - fromUs) / stepUs) * pxPerPoint) / this.area.clientWidth;
    // Cases differ in their steps by powers of two, so a power of two smooths all of them over the same time.
    const steps = 2 ** Math.max(0, Math.ceil(Math.log2(wanted)));
    this.lines.forEach((line) => (line.points = mergeSteps(line.values, steps, this.plot.keeps_peaks)));
    this.timesUs = this.lines[0].points.map(
      (_, point, all) => ((point * steps + (point === all.length - 1 ? this.steps : (point + 1) * steps)) / 2) * stepUs,
    );
    this.stepsPerPoint = steps;
    this.rangeUs = [fromUs, toUs];
    const inView = this.lines
      .filter((line) => line.isShown)
      .flatMap((line) => line.points.slice(fromUs / stepUs / steps, Math.ceil(toUs / stepUs / steps)));
    this.highest = Math.max(0, ...inView.map(Number));
  }

  /** Whether a line is jagged, and has enough points to be smoothed more. */
  isJagged() {
    const sharp = this.highest / 12;
    const canBeSmoothed = !this.plot.keeps_peaks && this.timesUs.length >= 2 * FEWEST_SMOOTHED_POINTS;
    return canBeSmoothed && this.lines.some(({ points }) => {
      const rises = points.slice(1).map((value, before) => Number(value) - Number(points[before]));
      const turns = rises.filter((rise, at) => Math.abs(rise) > sharp && rise * rises[at - 1] < 0);
      return turns.length > points.length * JAGGED_SHARE;
    });
  }

  /** @param {number} highest the value at which the upward axis ends */
  draw(highest) {
    const { quantity, unit, keeps_peaks: keepsPeaks, start_us: startUs, step_us: stepUs } = this.plot;
    this.highest = highest;
    this.xUnit = unitFor("us", this.rangeUs[1]);
    this.yUnit = unitFor(unit, highest);
    this.yName.textContent = quantity && unit ? `${quantity} (${this.yUnit.name})` : quantity || this.yUnit.name;
    const pointUs = this.stepsPerPoint * stepUs;
    const smoothing = keepsPeaks ? `the peak of each ${asTime(pointUs)}` : `smoothed over ${asTime(2 * pointUs)}`;
    this.xName.textContent =
      `time (${this.xUnit.name}${startUs > 0 ? ` after ${startUs / 1e6} s` : ""}); ` +
      (this.stepsPerPoint > 1 || keepsPeaks ? smoothing : `steps of ${asTime(stepUs)}`);
    /** @type {uPlot.AlignedData} */
    const data = [this.timesUs, ...this.lines.map((line) => line.points.map((at) => (line.isShown ? at : null)))];
    const chart = (this.chart ??= new uPlot(this.options(), data, this.area));
    chart.setSize({ width: this.area.clientWidth, height: PLOT_HEIGHT_PX });
    chart.setData(data);
  }

  /** The colours are asked for at each drawing, because they change with the colour scheme. */
  options() {
    const hasStrong = this.lines.some((line) => line.strong);
    const areaStyle = window.getComputedStyle(this.area);
    /** @param {() => PlotUnit} unit */
    const axis = (unit) => /** @type {uPlot.Axis} */ ({
      font: "12px system-ui, sans-serif",
      stroke: () => areaStyle.color,
      grid: { stroke: () => areaStyle.borderColor, width: 1 },
      ticks: { show: false },
      values: (_chart, ticks) => ticks.map((tick) => Number((tick * unit().factor).toPrecision(7))),
    });
    const series = this.lines.map((line) => /** @type {uPlot.Series} */ ({
      stroke: () => window.getComputedStyle(line.button, "::before").borderTopColor,
      width: line.strong ? 2.75 : hasStrong ? 1.25 : 1.75,
      alpha: hasStrong && !line.strong ? 0.8 : 1,
      dash: line.classes.includes("dashed") ? [6, 4] : [],
      points: { show: this.steps === 1 },
    }));
    return /** @type {uPlot.Options} */ ({
      width: this.area.clientWidth,
      height: PLOT_HEIGHT_PX,
      padding: [8, 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { setScale: false }, bind: { dblclick: () => null } },
      scales: { x: { time: false, range: () => this.rangeUs }, y: { range: () => [0, this.highest * 1.05 || 1] } },
      axes: [{ ...axis(() => this.xUnit), size: 22, space: 60 }, { ...axis(() => this.yUnit), size: 44, space: 28 }],
      series: [{}, ...series],
      hooks: {
        drawClear: [(chart) => this.shadeWarmUp(chart)],
        setCursor: [(chart) => this.showValues(chart)],
        setSelect: [(chart) => this.zoomToSelection(chart)],
      },
    });
  }

  /** @param {uPlot} chart */
  shadeWarmUp(chart) {
    const { left, top, width, height } = chart.bbox;
    const shaded = Math.min(width, chart.valToPos(this.plot.warmup_us - this.plot.start_us, "x", true) - left);
    if (shaded > 0) {
      chart.ctx.save();
      chart.ctx.globalAlpha = 0.35;
      chart.ctx.fillStyle = window.getComputedStyle(this.area).borderColor;
      chart.ctx.fillRect(left, top, shaded, height);
      chart.ctx.restore();
    }
  }

  /** @param {uPlot} chart */
  showValues(chart) {
    const { idx: point, left = 0 } = chart.cursor;
    this.readout.hidden = typeof point !== "number" || left < 0;
    if (typeof point === "number") {
      this.readout.replaceChildren(inUnit(this.timesUs[point], this.xUnit));
      this.readout.classList.toggle("at-left", left > chart.over.clientWidth / 2);
      for (const line of [...this.lines].sort((a, b) => Number(b.points[point]) - Number(a.points[point]))) {
        const value = line.points[point];
        if (line.isShown && value !== null) {
          addChild(this.readout, "div", line.classes, `${line.name}: ${inUnit(value, this.yUnit)}`);
        }
      }
    }
  }

  /** @param {uPlot} chart */
  zoomToSelection(chart) {
    const { left, width } = chart.select;
    chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width > PX_PER_POINT) {
      this.group.zoomWithin(left / chart.over.clientWidth, (left + width) / chart.over.clientWidth);
    }
  }
}

/** Plots that zoom together, and their controls. */
class PlotGroup {
  /**
   * @param {Element} parent
   * @param {HTMLElement[]} figures
   */
  constructor(parent, figures) {
    /** The part that is in view, in shares of the whole time. */
    this.from = 0;
    this.to = 1;
    this.views = figures.map((figure) => new PlotView(figure, this));
    this.actions = [
      { label: "+", name: "Zoom in", keys: ["+", "="], act: () => this.zoomWithin(0.25, 0.75) },
      { label: "\u2212", name: "Zoom out", keys: ["-"], act: () => this.zoomWithin(-0.5, 1.5) },
      { label: "\u2190", name: "Earlier", keys: ["ArrowLeft"], act: () => this.zoomWithin(-0.25, 0.75) },
      { label: "\u2192", name: "Later", keys: ["ArrowRight"], act: () => this.zoomWithin(0.25, 1.25) },
      { label: "Reset", name: "Reset", keys: ["0"], act: () => this.zoomTo(0, 1) },
    ];
    const isAlone = parent === figures[0];
    const help = addChild(parent, "p", "note plot-help", "Drag across a plot to zoom, or use the buttons. ");
    help.append("On a plot, the keys + \u2212 \u2190 \u2192 and 0 do the same. Press a line's name to hide it.");
    const choices = addChild(parent, "div", "plot-choices");
    const buttons = addChild(parent, "div", "plot-zoom", "Zoom");
    for (const { label, name, act } of this.actions) {
      Object.assign(addChild(buttons, "button", "", label), { title: name, ariaLabel: name, onclick: act });
    }
    this.smooth = this.addChoice(isAlone ? buttons : choices, "Smooth", true);
    const cases = [...parent.querySelectorAll(".plot-row [data-case]")]
      .filter((cell) => cell instanceof window.HTMLElement);
    this.sameAxes = cases.length > 0 ? this.addChoice(choices, "Same axes for all cases", true) : undefined;
    this.addCaseChoices(choices, cases);
    this.unequal = addChild(choices, "p", "note", "The cases differ much in length, so each has its own time axis.");
    if (!isAlone) {
      parent.prepend(help, choices, buttons);
    }

    // This also draws a plot that was hidden at first.
    const observer = new window.ResizeObserver(() => window.requestAnimationFrame(() => this.drawIfResized()));
    this.views.forEach((view) => observer.observe(view.area));
    window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    this.draw();
  }

  /**
   * @param {Element} parent
   * @param {string} text
   * @param {boolean} checked
   */
  addChoice(parent, text, checked) {
    const label = addChild(parent, "label");
    const box = Object.assign(addChild(label, "input"), { type: "checkbox", checked });
    label.append(text);
    label.addEventListener("change", () => this.draw());
    return box;
  }

  /**
   * @param {Element} parent
   * @param {HTMLElement[]} cells
   */
  addCaseChoices(parent, cells) {
    const names = [...new Set(cells.map((cell) => cell.dataset.case ?? ""))];
    if (names.length > 2) {
      const list = addChild(parent, "div", "plot-cases", "Cases:");
      names.forEach((name, place) => {
        const box = this.addChoice(list, name, place < CASES_SHOWN_AT_FIRST);
        const own = cells.filter((cell) => cell.dataset.case === name);
        const apply = () => own.forEach((cell) => (cell.hidden = !box.checked));
        box.addEventListener("change", apply);
        apply();
      });
    }
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const action = this.actions.find(({ keys }) => keys.includes(event.key));
    // With a modifier, these keys zoom the whole page or leave it.
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action.act();
    }
  }

  /**
   * Both ends are shares of what is in view now.
   * @param {number} from
   * @param {number} to
   */
  zoomWithin(from, to) {
    const span = this.to - this.from;
    const narrowest = FEWEST_STEPS_IN_VIEW / Math.max(...this.views.map((view) => view.steps));
    const wanted = Math.min(1, Math.max(narrowest, span * (to - from)));
    const start = Math.max(0, Math.min(1 - wanted, this.from + (span * (from + to) - wanted) / 2));
    this.zoomTo(start, start + wanted);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  zoomTo(from, to) {
    this.from = from;
    this.to = to;
    this.draw();
  }

  /**
   * Shows or hides a line in every case.
   * @param {Element} row
   * @param {string} name
   * @param {boolean} isShown
   */
  showLine(row, name, isShown) {
    const lines = this.views.filter((view) => view.row === row).flatMap((view) => view.lines);
    for (const line of lines.filter((each) => each.name === name)) {
      line.isShown = isShown;
      line.button.ariaPressed = String(isShown);
    }
    this.draw();
  }

  drawIfResized() {
    if (this.views.some(({ area, chart }) => area.clientWidth > 0 && area.clientWidth !== chart?.width)) {
      this.draw();
    }
  }

  draw() {
    const views = this.views.filter((view) => view.area.clientWidth > 0);
    const sameAxes = this.sameAxes?.checked ?? false;
    const longestUs = Math.max(...views.map((view) => view.lengthUs));
    const sameTime = sameAxes && views.every((view) => view.lengthUs * MUCH_SHORTER > longestUs);
    this.unequal.hidden = sameTime === sameAxes;
    for (const row of new Set(views.map((view) => view.row))) {
      const own = views.filter((view) => view.row === row);
      let pxPerPoint = this.smooth.checked ? PX_PER_POINT : 0;
      // Whoever zooms in wants the detail, so only the whole run is smoothed further.
      do {
        for (const view of own) {
          const lengthUs = sameTime ? longestUs : view.lengthUs;
          view.look(this.from * lengthUs, this.to * lengthUs, pxPerPoint);
        }
        pxPerPoint *= 2;
      } while (pxPerPoint > 0 && this.to - this.from === 1 && own.some((view) => view.isJagged()));
      const highest = Math.max(...own.map((view) => view.highest));
      own.forEach((view) => view.draw(sameAxes ? highest : view.highest));
    }
  }
}

/** @type {PlotGroup[]} */
const plotGroups = [];
for (const parent of document.querySelectorAll(".plot-group, [data-plot]:not(.plot-group *)")) {
  const figures = [parent, ...parent.querySelectorAll("[data-plot]")]
    .filter((each) => each instanceof window.HTMLElement)
    .filter((each) => each.dataset.plot);
  if (figures.length > 0) {
    plotGroups.push(new PlotGroup(parent, figures));
  }
}
