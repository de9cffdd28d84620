// Starts `ctx-tui lsp` and draws what it reports. Every verdict and every write is the server's.

const { execFile } = require("node:child_process");
const vscode = require("vscode");
const { LanguageClient, State } = require("vscode-languageclient/node");

const COLORS = { stale: "list.errorForeground", "needs-verification": "list.warningForeground" };

/** The latest `ctx-tui/status` of each checkout, by its root's URI. */
const projects = new Map();
const badges = new Map();
const badgesChanged = new vscode.EventEmitter();
let client;
let statusBar;

function program() {
  return vscode.workspace.getConfiguration("ctx-tui").get("path") || "ctx-tui";
}

/** The innermost one around the active file, or else the first. */
function activeProject() {
  const file = vscode.window.activeTextEditor?.document.uri.path ?? "";
  const all = [...projects.values()].filter((project) => project.text);
  const around = all.filter((project) => file.startsWith(`${vscode.Uri.parse(project.root).path}/`));
  return around.sort((a, b) => b.root.length - a.root.length)[0] ?? all[0];
}

function drawStatusBar() {
  const project = activeProject();
  if (!project) {
    statusBar.hide();
    return;
  }
  statusBar.text = `ctx-tui: ${project.text}`;
  statusBar.tooltip = project.tooltip;
  statusBar.backgroundColor = project.urgent ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  statusBar.show();
}

function draw() {
  badges.clear();
  for (const doc of [...projects.values()].flatMap((project) => project.docs)) {
    const color = COLORS[doc.status] && new vscode.ThemeColor(COLORS[doc.status]);
    const badge = { badge: doc.badge, tooltip: doc.tooltip, color, propagate: Boolean(color) };
    badges.set(vscode.Uri.parse(doc.uri).path, badge);
  }
  badgesChanged.fire(undefined);
  drawStatusBar();
}

/** Why the server cannot start, or "". With no input, a sound one exits at once. */
function obstacle() {
  return new Promise((resolve) => {
    const probe = execFile(program(), ["lsp"], { timeout: 60_000 }, (error, _out, said) => {
      const missing = `${program()} was not found. Install ctx-tui with its [lsp] extra, or set ctx-tui.path.`;
      resolve(error?.code === "ENOENT" ? missing : error ? said.trim() || error.message : "");
    });
    probe.stdin?.end();
  });
}

async function start() {
  if (client?.isRunning()) {
    await client.stop();
  }
  const why = await obstacle();
  if (why) {
    vscode.window.showErrorMessage(why);
    return;
  }
  client = new LanguageClient(
    "ctx-tui",
    { command: program(), args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: { status: true },
      middleware: {
        executeCommand: (command, given, next) => next(command, given.length ? given : [activeProject()?.root ?? ""]),
      },
    },
  );
  client.onNotification("ctx-tui/status", (project) => {
    projects.set(project.root, project);
    draw();
  });
  client.onDidChangeState(({ newState }) => {
    if (newState === State.Stopped) {
      projects.clear(); // nothing is known to be fresh any more
      draw();
    }
  });
  await client.start();
}

function openApp() {
  const root = activeProject()?.root;
  vscode.window
    .createTerminal({
      name: "ctx-tui",
      shellPath: program(),
      cwd: root && vscode.Uri.parse(root).fsPath,
      location: vscode.TerminalLocation.Editor,
    })
    .show();
}

exports.activate = async (context) => {
  statusBar = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  statusBar.name = "ctx-tui";
  statusBar.command = "ctx-tui.open";
  context.subscriptions.push(
    statusBar,
    badgesChanged,
    vscode.commands.registerCommand("ctx-tui.open", openApp),
    vscode.commands.registerCommand("ctx-tui.restart", start),
    vscode.window.onDidChangeActiveTextEditor(drawStatusBar),
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: badgesChanged.event,
      provideFileDecoration: (uri) => badges.get(uri.path),
    }),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("ctx-tui.path") && start()),
  );
  await start();
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
