// Generated from crates/protocol. Do not edit.

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;
export type Answer<T> = { "value": T } | { "failure": Failure };
export type Aspect = "kind" | "content" | "listing" | "metadata";
export type Command = { "kind": "run" } & Job | { "kind": "help", task: Task, } | { "kind": "saveCode", modules: Array<number>, };
export type ConfigKind = "vite" | "jest" | "greenroom";
export type ConfigSource = { kind: ConfigKind, 
/**
 * The folder that relative paths start from, unless the configuration names another.
 */
folder: string, file: string | null, 
/**
 * For a project that is written out inside the file, its place in the list of projects.
 */
inline: number | null, };
export type Context = { settings: Settings, env: { [key in string]: string }, ci: boolean, setupFiles: Array<number>, serializers: Array<number>, 
/**
 * An empty module in the graph that sessions run, from which the rest of that graph is found.
 */
page: number, level: Level, 
/**
 * Whether results must carry what `--report` shows.
 */
evidence: boolean, updateSnapshots: boolean, fixtures: Fixtures, namePattern: string | null, 
/**
 * Whether the seed in `settings.sequence` was drawn for this run, so that what uses it rests on chance.
 */
isSeedDrawn: boolean, inspect: Inspect | null, 
/**
 * Whether sessions send each step, with its page.
 */
replays: boolean, 
/**
 * In a run that a save started: the only hosts that tests may reach.
 */
sandbox: Array<string> | null, };
export type Dialect = "vitest" | "jest";
export type Effect = { "process": string } | { "network": string } | { "write": string } | { "thread": string } | { "addon": string };
export type Environment = { kind: EnvironmentKind, module: number, 
/**
 * For a custom environment of Jest's, the jsdom that its base class opens.
 */
jsdom: number | null, options: JsonValue, };
export type EnvironmentKind = "jsdom" | "happy-dom" | "custom";
export type Evaluated = { 
/**
 * The configuration as data. A regular expression is `{ "$regex", "flags" }` and a function `{ "$function" }`.
 */
config: JsonValue, 
/**
 * The environment variables that evaluating it set.
 */
env: { [key in string]: string }, 
/**
 * What `.env` files give, which the shell's own variables outrank.
 */
dotenv: { [key in string]: string }, 
/**
 * Whether there are Vite plugins that greenroom must run on the project's modules.
 */
plugins: boolean, 
/**
 * Whether one of them sees imports before the resolver does.
 */
resolvesFirst: boolean, };
export type Failure = { 
/**
 * The kind of error, such as `AssertionError`.
 */
name: string, message: string, 
/**
 * Both sides of a comparison. Lines start with `- ` (expected), `+ ` (received), `@@` or two spaces.
 */
diff: string | null, 
/**
 * What to try.
 */
hint: string | null, 
/**
 * Innermost first, without the frames of Node and of greenroom.
 */
frames: Array<Frame>, role?: FailureRole, };
export type Format = "module" | "script" | "native";
export type Found = { 
/**
 * Names this question in `Observed::lookups`.
 */
lookup: number, 
/**
 * Each module that was found, under its id or, for a glob, its key.
 */
answer: Answer<Array<[string, number]>>, };
export type Frame = { function: string | null, 
/**
 * An absolute path.
 */
file: string, line: number, 
/**
 * In UTF-16 code units, as JavaScript and editors count.
 */
column: number, };
export type How = "import" | "require";
export type Job = { file: number, path: string, 
/**
 * Tells the workers that run at once apart, from 1.
 */
slot: number, 
/**
 * Left out while it is the same as in this worker's last job.
 */
context: Context | null, 
/**
 * Present when the disk has changed since the last job: the modules whose code is out of date.
 */
forget: Array<number> | null, environment: Environment | null, 
/**
 * Whether the file's exported functions are its tests.
 */
functionTests: boolean, scripted: Scripted | null, 
/**
 * Units that need not run.
 */
skipUnits: Array<number>, 
/**
 * Tests that took a worker down, with the failure to report in place of running them again.
 */
condemned: Array<[string, Failure]>, database: DatabaseAccess | null, };
export type Loaded = { id: string, 
/**
 * What stacks call it. A session's copy is other code, and so has another name.
 */
filename: string, format: Format, 
/**
 * Each specifier that is written out in the code, with the module that it names.
 */
requests: Array<[string, How, number | null]>, 
/**
 * Whether the suite's own runner leaves this module to Node, out of reach of mocks.
 */
external: boolean, 
/**
 * Whether a default import of CommonJS is `module.exports`, whatever `__esModule` says.
 */
nodeInterop: boolean, 
/**
 * For the project's own code: the name of the array that its probes write to, and its length.
 */
probes: [string, number] | null, 
/**
 * Where its coverage is measured, how many counters it has.
 */
counters: number | null, 
/**
 * Whether the code ends with a source map, which counts the engine's own first line.
 */
isMapped: boolean, codeLength: number, };
export type Lookup<M> = { "resolve": { from: M, importer: string | null, specifier: string, how: How, } } | { "packageMocks": { from: M, } } | { "mock": { from: M, specifier: string, } } | { "glob": { from: M, patterns: Array<string>, base: string | null, query: string, } } | { "build": { from: M, request: BuildRequest, } } | { "sheet": { from: M, id: string, } } | { "rules": { from: M, sheets: Array<string>, names: string, } };
export type Message = { "kind": "load", module: number, } | { "kind": "recheck", module: number, } | { "kind": "find", lookup: Lookup<number>, } | { "kind": "locate", module: number, line: number, column: number, } | { "kind": "browse", order: JsonValue, } | { "kind": "mark", id: string, source: string, } | { "kind": "reading", aspect: Aspect, path: string, } | { "kind": "suite", about: SuiteMessage, } | { "kind": "layout" } & LayoutRequest | { "kind": "closeLayout", document: number, } | { "kind": "collected", units: Array<number>, } | { "kind": "unitStarted", unit: number, } | { "kind": "testStarted", key: string, title: string, } | { "kind": "testEnded", key: string, } | { "kind": "stepped" } & Step | { "kind": "inspectable", url: string | null, } | { "kind": "deadline", ms: number | null, } | { "kind": "printed", key: string | null, output: Output, } | { "kind": "unitEnded" } & UnitReport | { "kind": "unitAbandoned", rerun: Rerun, } | { "kind": "database", call: DatabaseCall, } | { "kind": "databaseNews", news: DatabaseNews, } | { "kind": "fixture", call: FixtureCall, } | { "kind": "done", retire: boolean, } | { "kind": "helped", answer: Answer<JsonValue>, seen: Seen, } | { "kind": "code", module: number, };
export type Observed = { 
/**
 * The modules that were evaluated.
 */
modules: Array<number>, 
/**
 * Those whose exports went to code that could read any of them.
 */
exposed: Array<number>, lookups: Array<number>, seen: Seen, 
/**
 * Whether the real date was read, or a random number drawn.
 */
volatile: boolean, 
/**
 * Whether it asked for the working folder, or named a file by its whole path.
 */
placed: boolean, 
/**
 * Whether a test ran out of time.
 */
timedOut: boolean, 
/**
 * Whether the sandbox refused one of its effects.
 */
blocked: boolean, 
/**
 * Whether a test was left out by name.
 */
filtered: boolean, };
export type Output = { stream: Stream, text: string, };
export type PluginOutput = { code: string, 
/**
 * A source map, as JSON.
 */
map: string | null, };
export type Prepared = { env: { [key in string]: string }, provided: { [key in string]: JsonValue }, };
export type Seen = { env: Array<string>, 
/**
 * Whether the names of all environment variables were listed.
 */
envNames: boolean, effects: Array<Effect>, };
export type Settings = { dialect: Dialect, 
/**
 * The major version of the project's own Vitest or Jest.
 */
major: number, root: string, name: string | null, globals: boolean, 
/**
 * Values that become properties of the global object.
 */
defines: { [key in string]: JsonValue }, testTimeout: number, hookTimeout: number, 
/**
 * A count, or Vitest's object with `count`, `delay` and `condition`.
 */
retry: JsonValue, 
/**
 * How many more times each test runs.
 */
repeats: number, maxConcurrency: number, 
/**
 * Vitest's `sequence`.
 */
sequence: JsonValue, clearMocks: boolean, resetMocks: boolean, restoreMocks: boolean, resetModules: boolean, automock: boolean, 
/**
 * How many of the setup files run before Jest's `test` and `expect` exist.
 */
earlySetupFiles: number, 
/**
 * Whether the suite's own compiler makes exports that no spy can replace.
 */
sealedExports: boolean, unstubEnvs: boolean, unstubGlobals: boolean, 
/**
 * Whether `.only` may be used; absent, it may outside CI.
 */
allowOnly: boolean | null, passWithNoTests: boolean, ignoreUnhandledErrors: boolean, interopDefault: boolean, skipIdle: boolean, app: AppModules, fakeTimers: JsonValue, snapshotFormat: JsonValue, chai: JsonValue, 
/**
 * Vitest's `expect`.
 */
expect: JsonValue, 
/**
 * Vitest's `tags`.
 */
tags: JsonValue, provided: { [key in string]: JsonValue }, };
export type SnapshotCounts = { written: number, updated: number, obsolete: number, };
export type Status = "passed" | "failed" | "skipped" | "todo" | "not-runnable" | "stale";
export type Stream = "stdout" | "stderr";
export type Task = { "kind": "evaluate", source: ConfigSource, module: number | null, } | { "kind": "transform", id: string, source: string | null, web: boolean, } | { "kind": "lower", path: string, source: string, } | { "kind": "openStyles", source: ConfigSource, module: number | null, root: string, } | { "kind": "style", id: string, source: string | null, revision: number, } | { "kind": "build", request: BuildRequest, config: string | null, root: string, folder: string, } | { "kind": "browse", order: JsonValue, } | { "kind": "resolve", importer: string, specifier: string, web: boolean, } | { "kind": "setUp", modules: Array<number>, teardown: Array<number>, settings: Settings, } | { "kind": "tearDown" };
export type TestResult = { 
/**
 * The titles of the suites and parent tests around this one, outermost first.
 */
ancestors: Array<string>, title: string, status: Status, durationMs: number, 
/**
 * Empty for a parent that failed only because a child did.
 */
failures: Array<Failure>, output: Array<Output>, assertions: number, 
/**
 * For a law, the number of inputs that it tried.
 */
inputs: number | null, 
/**
 * Why the test was skipped, is not runnable or is stale.
 */
note: string | null, 
/**
 * Whether this is an earlier result that still holds.
 */
reused: boolean, 
/**
 * Whether it has both failed and passed on the same inputs.
 */
flaky: boolean, 
/**
 * What `--report` shows of it, as JSON, if the run asked for that.
 */
evidence: string | null, 
/**
 * The last requests that it made with `fetch`, or that its sessions made.
 */
requests: Array<HttpCall>, };
export type UnitReport = { 
/**
 * Each result with its key. Frames are still in compiled code.
 */
tests: Array<[string, TestResult]>, failures: Array<Failure>, snapshots: SnapshotCounts, observed: Observed, };
export type Change = { "element": [number, string, Array<[string, string]>] } | { "foreign": [number, string, string, Array<[string, string]>] } | { "text": [number, string] } | { "attribute": [number, string, string | null] } | { "children": [number, Array<number>] } | { "state": [number, ElementState, boolean] } | { "value": [number, string] } | { "scroll": [number, number, number] } | { "viewport": [number, number] } | { "base": { url: string, quirks: boolean, } } | { "define": [number, string] } | { "sheets": Array<Sheet> } | { "resource": [string, number | null] } | { "unreachable": string };
export type ElementState = "checked" | "indeterminate" | "focus" | "focusVisible" | "hover" | "active" | "target" | "modal" | "popoverOpen" | "invalid" | "edited" | "defined" | "shadowHost";
export type Finding = { "rect": Rect | null } | { "rects": Array<Rect> } | { "number": number } | { "node": number | null } | { "nodes": Array<number> } | { "texts": Array<string> } | { "flag": boolean } | { "reach": Reach } | { "overflow": Array<[number, number]> } | { "scrolls": Array<[number, number, number]> };
export type LayoutAnswer = { "found": Finding } | { "needs": Array<string> } | { "notModelled": NotModelled } | { "broken": string };
export type LayoutRequest = { 
/**
 * Chosen by the worker. The first request that names a document opens it, empty, at 1280 by 800.
 */
document: number, changes: Array<Change>, question: Question, };
export type Metric = "offsetParent" | "offsetLeft" | "offsetTop" | "offsetWidth" | "offsetHeight" | "clientLeft" | "clientTop" | "clientWidth" | "clientHeight" | "scrollLeft" | "scrollTop" | "scrollWidth" | "scrollHeight" | "contentWidth" | "contentHeight" | "borderWidth" | "borderHeight";
export type NotModelled = { node: number, 
/**
 * Such as `column-count`, or `font-family` for a glyph that no font has.
 */
property: string, 
/**
 * Completes "greenroom does not model …".
 */
what: string, };
export type Question = { "box": number } | { "rects": number } | { "boxes": Array<number> } | { "metric": [number, Metric] } | { "style": [number, string | null, Array<string>] } | "properties" | { "visible": number } | { "elementsAt": [number, number] } | { "reach": number } | "overflow" | { "intersection": [number, number, [number, number, number, number]] } | { "scrollIntoView": [number, ScrollAlignment, ScrollAlignment] } | { "media": string } | { "supports": string } | { "picture": Array<number> };
export type Reach = { "kind": "clear" } | { "kind": "hidden", by: number, } | { "kind": "covered", by: number, } | { "kind": "clipped", by: number, } | { "kind": "inert", by: number, };
export type Rect = { x: number, y: number, width: number, height: number, };
export type ScrollAlignment = "start" | "center" | "end" | "nearest";
export type Sheet = { 
/**
 * A number that `Change::Define` gave.
 */
text: number, 
/**
 * What its `url()`s and `@import`s are relative to.
 */
url: string, 
/**
 * The `media` attribute, or empty.
 */
media: string, };
export type Scripted = { "suite": { json: string, units: Array<number>, view: string | null, } } | { "smoke": { view: string, } };
export type SuiteMessage = { "vet": Array<Claim> } | "recall" | { "step": number } | { "edit": { module: number, text: string, } };
export type Claim = { 
/**
 * `/absolute/path.ts#name`, or an `operationId` of the contract.
 */
operation: string, part: Part, 
/**
 * The value, as JSON.
 */
json: string, };
export type Part = "operation" | "args" | "result" | "error";
export type Verdict = { mistakes: Array<Mistake>, meaning: Meaning | null, };
export type Mistake = { 
/**
 * A JSON pointer into the value.
 */
pointer: string, message: string, hint: string | null, };
export type Meaning = { "kind": "function", returns: Returns, givesNull: boolean, } | { "kind": "route", method: string, paths: Array<string>, rivals: Array<string>, stream: string | null, } | { "kind": "request", sent: JsonValue, } | { "kind": "reply", status: number, mediaType: string | null, body: JsonValue, };
export type Returns = "promise" | "value" | "iterable" | "promised-iterable" | "unsubscribe";
export type AppModules = { server: string | null, session: string | null, wrapper: string | null, contract: string | null, };
export type Inspect = { 
/**
 * An address on loopback.
 */
host: string, port: number, 
/**
 * Whether the worker waits for a debugger, and then stops at the start of its first test file.
 */
waits: boolean, };
export type FixtureCall = { "start": { scope: string, key: string | null, } } | { "variables": { [key in string]: string } } | { "request": { scope: string, method: string, url: string, headers: Array<[string, string]>, } } | { "response": { slot: number, response: HttpResponse, } };
export type FixtureReply = { "slot": number } | { "recorded": HttpResponse } | { "miss": Failure };
export type Fixtures = "off" | "record" | "replay";
export type HttpResponse = { 
/**
 * Absent if no answer came.
 */
status: number | null, statusText: string, headers: Array<[string, string]>, 
/**
 * Where redirects led.
 */
url: string | null, 
/**
 * The length of each piece in which the body came.
 */
chunks: Array<number>, 
/**
 * The code of the error that ended it, such as `ECONNRESET`.
 */
error: string | null, 
/**
 * Whether more was still to come when the test stopped listening.
 */
isOpen: boolean, };
export type Clock = { "standing": number } | { "ahead": number };
export type DatabaseAccess = { 
/**
 * The variables that lead to it, which no code can change.
 */
env: { [key in string]: string }, 
/**
 * The URLs that they held before, in the shell or a `.env` file.
 */
forbidden: Array<string>, 
/**
 * What the next unit was found to need, each time that it was given up.
 */
reruns: Array<Rerun>, };
export type DatabaseCall = { "send": { connection: number, clock: Clock, late: string | null, } } | { "close": { connection: number, } } | { "sql": { text: string, values: Array<string | null>, clock: Clock, late: string | null, } } | "poll" | "giveUp" | "commits" | { "listen": { clock: Clock, } } | { "changes": { action: number, } };
export type DatabaseNews = { "enter": { depth: number, 
/**
 * The key of the test whose result lists the statements.
 */
key: string | null, 
/**
 * Names the scope in fixtures.
 */
name: string, 
/**
 * Whether the statements that the test sent so far are forgotten, as before each try.
 */
afresh: boolean, } } | { "leave": { depth: number, } } | { "watch": { action: number, } } | { "unwatch": { action: number, } };
export type DatabaseReply = { 
/**
 * Each connection with the number of the raw bytes that are for it, and whether it has been closed.
 */
deliveries: Array<[number, number, boolean]>, traffic: Traffic, 
/**
 * Whether the unit must be given up, and run again with real commits.
 */
needsCommits: boolean, 
/**
 * These fail the running test, whatever its code makes of the error that it was sent.
 */
failures: Array<Failure>, 
/**
 * The statement that was refused for being late.
 */
refused: string | null, 
/**
 * How long the database took to start, which is none of the test's time.
 */
pausedMs: number, rows: Rows | null, tables: Array<string>, };
export type HttpCall = { method: string, 
/**
 * With no query and no user, which may hold credentials.
 */
url: string, 
/**
 * Absent if it was never answered.
 */
status: number | null, };
export type Rerun = "commits" | "inTurn" | "traced";
export type Rows = { 
/**
 * Each column's name and the id of its type.
 */
columns: Array<[string, number]>, rows: Array<Array<string | null>>, 
/**
 * The fields of an error, under the names that node-postgres gives them.
 */
error: { [key in string]: string } | null, };
export type Traffic = "none" | "queued" | "blocked" | "busy";
export type Level = "source" | "compiled" | "served";
export type BuildEntry = { "page": string } | { "code": string };
export type BuildRequest = { entry: BuildEntry, 
/**
 * The files and packages that the test has mocked, which the app imports from outside the build. Each comes with
 * whether its mock may pass on parts of the real one, which then gets a chunk of its own.
 */
mocked: Array<[string, boolean]>, };
export type Built = { 
/**
 * Another output has another folder.
 */
folder: string, 
/**
 * The path under which its files are served.
 */
base: string, 
/**
 * The entry's file, and those of its stylesheets in order.
 */
script: string, styles: Array<string>, 
/**
 * Those of the request's mocked modules that it imports, each with the file of its chunk.
 */
mocked: Array<[string, string | null]>, 
/**
 * What else it imports from outside itself, with the names that it takes from each.
 */
external: Array<[string, Array<string>]>, };
export type BuiltSheet = { text: string, 
/**
 * For a CSS module, the code that exports its names.
 */
exports: string, };
export type Step = { 
/**
 * The titles of the test that took it. Empty in a hook that belongs to no test.
 */
titles: Array<string>, text: string, 
/**
 * The page once the action had settled, if it was still open.
 */
page: Capture | null, };
export type Capture = { path: string, width: number, height: number, 
/**
 * The whole document, with its styles inline and no scripts.
 */
html: string, };
export type FailureRole = "account" | "noTests";
