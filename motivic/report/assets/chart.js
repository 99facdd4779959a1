// The paradigmatic chart: the chosen pattern's occurrences, one above another.

const paradigm = $(".paradigm");
let chartShown;

function drawChart() {
  const pattern = state.current?.pattern;
  if (pattern) fetchDrawn("charts", [pattern.chartKey], drawChart);
  const chart = drawn.charts.get(pattern?.chartKey);
  if (!chart) {
    paradigm.replaceChildren();
    add(paradigm, "p", { class: "remark" }, whyNoChart(pattern));
  } else if (chart !== chartShown) {
    paradigm.innerHTML = chart;
  }
  chartShown = chart;
  for (const row of paradigm.querySelectorAll(".chart-row")) {
    const occurrences = row.dataset.occurrences.split(" ").map((at) => pattern.occurrences[at]);
    targets.set(row, occurrences[0]);
    row.classList.toggle("distant", !occurrences.some(isClose));
    row.classList.toggle("current", occurrences.includes(state.current));
  }
  paradigm.style.setProperty("--colour", pattern?.colour ?? "");
  paradigm.querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

function whyNoChart(pattern) {
  if (!pattern) return "Choose a motif to see its occurrences one above another.";
  if (!drawn.charts.has(pattern.chartKey)) return "Engraving the chart…";
  if (!stored || stored.error || stored.charts.error) return "This chart could not be engraved.";
  return `This page holds the charts of its first patterns. For this one, use motivic edit, or motivic show with --motifs ${pattern.label}.`;
}
