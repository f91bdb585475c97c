// Gives every Plotly chart two buttons, which save it on white for a journal's column.
(() => {
  if (window.reliefLabSavesCharts) return;
  window.reliefLabSavesCharts = true;

  const DPI = 300;
  const COLUMN_INCHES = 3.5;
  const WIDTH = 500; // pixels of layout, at which the type below prints at 7 points
  const PLOT = { width: 300, height: 200 }; // the least that names and legends must leave
  const FONT = {
    family: 'Arial, Helvetica, "Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", sans-serif',
    size: 14,
    color: "#111111",
  };
  const AXIS = { gridcolor: "#e5e5e5", zerolinecolor: "#bbbbbb", automargin: true };

  function forPrint(chart) {
    const template = { layout: { xaxis: AXIS, yaxis: AXIS } };
    const paper = { template, font: FONT, paper_bgcolor: "white", plot_bgcolor: "white" };
    const legend = { ...chart.layout.legend, maxheight: 5000 }; // a picture cannot scroll
    return { data: chart.data, layout: { ...chart.layout, ...paper, legend } };
  }

  // Text never shrinks: where it needs more room, the picture grows past the column.
  async function sizeFor({ data, layout }) {
    const size = { width: WIDTH, height: layout.height };
    const least = { width: PLOT.width, height: Math.min(PLOT.height, layout.height - 110) };
    const trial = document.body.appendChild(document.createElement("div"));
    trial.style = "position: fixed; visibility: hidden";
    for (let round = 0; round < 4; round++) {
      await window.Plotly.newPlot(trial, data, structuredClone({ ...layout, ...size }), { staticPlot: true });
      const { w, h } = trial._fullLayout._size;
      if (w >= least.width && h >= least.height) break;
      size.width += Math.max(0, Math.ceil(least.width - w));
      size.height += Math.max(0, Math.ceil(least.height - h));
    }
    window.Plotly.purge(trial);
    trial.remove();
    return size;
  }

  function checksum(bytes) {
    let sum = -1;
    for (const byte of bytes) {
      sum ^= byte;
      for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
    }
    return ~sum;
  }

  // A canvas states no resolution, so a pHYs chunk is put after the PNG's header.
  function withResolution(png) {
    const chunk = new Uint8Array(21);
    const fields = new DataView(chunk.buffer);
    fields.setUint32(0, 9);
    chunk.set(new TextEncoder().encode("pHYs"), 4);
    for (const at of [8, 12]) fields.setUint32(at, Math.round(DPI / 0.0254));
    chunk[16] = 1;
    fields.setUint32(17, checksum(chunk.subarray(4, 17)));
    return [png.subarray(0, 33), chunk, png.subarray(33)];
  }

  async function save(chart, format) {
    const scale = format === "png" ? (DPI * COLUMN_INCHES) / WIDTH : 1;
    const figure = forPrint(chart);
    const options = { format, scale, ...(await sizeFor(figure)), imageDataOnly: true };
    const image = await window.Plotly.toImage(figure, options);
    const parts =
      format === "png" ? withResolution(Uint8Array.from(atob(image), (c) => c.charCodeAt(0))) : [image];
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(parts));
    link.download = `${chart._context.toImageButtonOptions.filename}.${format}`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  function addButtons() {
    for (const chart of document.querySelectorAll(".js-plotly-plot:not(:has(> .save-chart))")) {
      const bar = document.createElement("div");
      bar.className = "save-chart";
      for (const format of ["svg", "png"]) {
        const button = bar.appendChild(document.createElement("button"));
        button.textContent = format.toUpperCase();
        button.title = `Save as ${format.toUpperCase()}, for print`;
        button.onclick = () => save(chart, format);
      }
      chart.appendChild(bar);
    }
  }

  document.head.appendChild(document.createElement("style")).textContent = `
    .js-plotly-plot { position: relative }
    .save-chart { position: absolute; top: 2px; right: 72px; opacity: 0; z-index: 1001 }
    .js-plotly-plot:hover .save-chart, .save-chart:focus-within { opacity: 0.7 }
    .save-chart button { font: 11px sans-serif; color: inherit; background: none; border: 0; cursor: pointer }
    @media (hover: none) { .save-chart { opacity: 0.7 } }
    @media print { .save-chart, .modebar-container { display: none } }`;
  new MutationObserver(addButtons).observe(document.documentElement, { childList: true, subtree: true });
  addButtons();
})();
