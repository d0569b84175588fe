// Makes the code cells of a page editable, and runs them through Thebe.
(() => {
  const token = document.currentScript.dataset.token;
  const NO_SERVER = "The server does not answer. Start `make live` again and open the address that it prints.";
  const DEAD_KERNEL = "The kernel died, perhaps for lack of memory. Press Run to start a fresh one.";
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  let connection = null;
  let busy = false;

  const cells = [...document.querySelectorAll(".cell")]
    .filter((root) => root.querySelector(".cell_input pre"))
    .map(prepare);

  function prepare(root) {
    const input = root.querySelector(".cell_input");
    const original = input.querySelector("pre").textContent.trimEnd();
    const editor = element("textarea", { value: original, spellcheck: false, wrap: "off", hidden: true });
    editor.setAttribute("aria-label", "Python code; Shift+Enter runs it");
    const status = element("span", { role: "status" });
    const cell = { root, editor, status, original, ran: null };
    const resize = () => (editor.rows = editor.value.split("\n").length + 1);
    const edit = () => {
      input.querySelector(".highlight").hidden = true;
      editor.hidden = false;
      resize();
      editor.focus();
    };
    const actions = {
      Run: () => runUpTo(cell),
      Edit: edit,
      Reset: () => {
        editor.value = original;
        resize();
      },
    };
    const bar = element("div", { className: "live-bar" });
    for (const [textContent, onclick] of Object.entries(actions)) {
      bar.append(element("button", { type: "button", textContent, onclick }));
    }
    bar.append(status);
    input.append(editor, bar);
    input.querySelector("pre").addEventListener("dblclick", edit);
    editor.addEventListener("input", resize);
    editor.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.shiftKey) {
        event.preventDefault();
        runUpTo(cell);
      }
    });
    return cell;
  }

  async function connect() {
    await new Promise((onload, onerror) => {
      if (window.thebeCore) onload();
      else document.head.append(element("script", { src: "/thebe/thebe-core.min.js", onload, onerror }));
    });
    const { api } = window.thebeCore;
    const config = api.makeConfiguration({
      serverSettings: { baseUrl: location.origin, wsUrl: `ws://${location.host}`, token, appendToken: true },
      kernelOptions: { kernelName: "python3", path: `/${crypto.randomUUID()}.ipynb` },
    });
    const server = await api.connectToJupyter(config).ready;
    // Given a config, Thebe fetches a second MathJax from a CDN; given no address, it drops LaTeX.
    const renderers = api.makeRenderMimeRegistry({ mathjaxUrl: "unused", mathjaxConfig: "" });
    const session = await server.startNewSession(renderers);
    const blocks = cells.map((cell, k) => ({ id: `cell-${k}`, source: cell.original }));
    const notebook = api.setupNotebookFromBlocks(blocks, config, renderers);
    notebook.attachSession(session);
    const lost = new Promise((_, reject) => {
      session.kernel.statusChanged.connect((_, status) => {
        if (status === "dead" || status.endsWith("restarting")) reject(new Error(DEAD_KERNEL));
      });
      session.kernel.connectionStatusChanged.connect((kernel, status) => {
        if (status === "connecting" && cells.some((cell) => cell.ran !== null)) reject(new Error(NO_SERVER));
      });
    });
    lost.catch(() => {
      connection = null;
      for (const cell of cells) cell.ran = null;
      // No shutdown, which would race with the restart. The server stops the unused kernel later.
    });
    return { notebook, lost };
  }

  async function execute(cell, { notebook, lost }) {
    const runner = notebook.getCell(cells.indexOf(cell));
    const area = element("div", { className: "cell_output live-output tex2jax_process" });
    const earlier = cell.root.querySelector(".cell_output");
    if (earlier) earlier.replaceWith(area);
    else cell.root.append(area);
    runner.attachToDOM(area.appendChild(element("div")));
    const source = cell.editor.value;
    const result = await Promise.race([lost, runner.execute(source)]);
    if (!result) await lost;
    for (const formula of area.querySelectorAll(".jp-RenderedLatex")) {
      formula.textContent = `\\(${formula.textContent.replace(/^\$+|\$+$/g, "")}\\)`;
    }
    await MathJax.typesetPromise([area]);
    cell.ran = result.error ? null : source;
    cell.root.classList.remove("live-stale");
    return !result.error;
  }

  async function runUpTo(target) {
    if (busy) return void (target.status.textContent = "Another cell is still running.");
    busy = true;
    const report = (text, failed = false) => {
      target.status.textContent = text;
      target.status.classList.toggle("live-failed", failed);
    };
    try {
      report("Starting Python…");
      connection ??= await connect().catch(() => Promise.reject(new Error(NO_SERVER)));
      const current = connection;
      const first = cells.findIndex((cell) => cell === target || cell.ran !== cell.editor.value);
      const due = cells.slice(first, cells.indexOf(target) + 1);
      // What follows an edited cell may no longer be true, until it has run again.
      const edited = due.some((cell) => cell.editor.value !== (cell.ran ?? cell.original));
      for (const cell of cells.slice(first + 1)) {
        cell.ran = null;
        if (edited) cell.root.classList.add("live-stale");
      }
      for (const [k, cell] of due.entries()) {
        report(`Running ${k + 1} of ${due.length}…`);
        if (!(await execute(cell, current))) {
          if (cell === target) return report("Failed.", true);
          cell.root.scrollIntoView({ block: "center" });
          return report("An earlier cell failed. Mend or reset it first.", true);
        }
      }
      report("Done.");
    } catch (error) {
      report(error.message, true);
    } finally {
      busy = false;
    }
  }
})();
