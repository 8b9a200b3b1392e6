// Draws each figure that carries a plot. Dragging zooms, and a double click zooms out.
"use strict";

/**
 * @typedef {{name: string, values: (number | "NaN")[]}} Line
 * @typedef {{unit: string, start_us: number, step_us: number, warmup_us: number, lines: Line[]}} Plot
 */

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b3294", "#8c510a", "#666", "#b2b200"];
const HEIGHT = 230;

/**
 * @param {number | null} value
 * @param {string} unit
 */
function withUnit(value, unit) {
  return value === null ? "" : `${Number(value.toPrecision(4))} ${unit.startsWith("%") ? "%" : unit}`;
}

/**
 * @param {uPlot} chart
 * @param {number} warmupMs
 */
function shadeWarmUp(chart, warmupMs) {
  const { left, top, width, height } = chart.bbox;
  const shaded = Math.min(width, chart.valToPos(warmupMs, "x", true) - left);
  if (shaded > 0) {
    chart.ctx.fillStyle = "#f1f1f5";
    chart.ctx.fillRect(left, top, shaded, height);
  }
}

/**
 * @param {HTMLElement} figure
 * @param {Plot} plot
 */
function draw(figure, plot) {
  const timesMs = plot.lines[0].values.map((_, step) => ((step + 1) * plot.step_us) / 1000);
  const warmupMs = (plot.warmup_us - plot.start_us) / 1000;
  const timeUnit = plot.start_us > 0 ? `ms after ${plot.start_us / 1e6} s` : "ms";
  const lines = plot.lines.map((line) => line.values.map((value) => (value === "NaN" ? null : value)));
  const chart = new uPlot(
    {
      width: figure.clientWidth,
      height: HEIGHT,
      cursor: { sync: { key: figure.closest("section")?.id ?? "" } },
      scales: { x: { time: false }, y: { range: (_chart, _min, max) => [0, max > 0 ? max * 1.05 : 1] } },
      axes: [{ label: warmupMs > 0 ? `${timeUnit}; the warm-up is shaded` : timeUnit, labelSize: 16, size: 32 }, { label: plot.unit, size: 62 }],
      series: [
        { label: "time", value: (_chart, value) => withUnit(value, "ms") },
        ...plot.lines.map((line, index) => /** @type {uPlot.Series} */ ({
          label: line.name,
          stroke: COLOURS[index % COLOURS.length],
          value: (_chart, value) => withUnit(value, plot.unit),
        })),
      ],
      hooks: { drawClear: [(drawn) => shadeWarmUp(drawn, warmupMs)] },
    },
    [timesMs, ...lines],
    figure,
  );
  window.addEventListener("resize", () => chart.setSize({ width: figure.clientWidth, height: HEIGHT }));
}

for (const figure of document.querySelectorAll("figure")) {
  if (figure.dataset.plot) {
    draw(figure, JSON.parse(figure.dataset.plot));
  }
}
