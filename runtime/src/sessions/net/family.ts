// `fetch` and all that it takes are Node's, so that each accepts the others. Here they meet jsdom's forms and events.
import { Blob, File } from "node:buffer";
import { define, defineLazily, kit } from "../kit";
import {
  AbortController,
  AbortSignal,
  FormData,
  Headers,
  Request,
  Response,
  URL,
  URLSearchParams,
} from "../node-classes";
import type { Page } from "../page";

export function addFamily(page: Page): void {
  const { window } = page;
  const own = { Blob: window.Blob, FormData: window.FormData, AbortSignal: window.AbortSignal };
  kit.bridgeSignals({
    EventTarget: window.EventTarget,
    AbortController: window.AbortController,
    AbortSignal: own.AbortSignal,
  });
  define(window, { Blob, File, URL, URLSearchParams, AbortController, Headers, Response });
  defineLazily(window, {
    Request: () =>
      new Proxy(Request, {
        construct: (target, [input, init], newTarget) =>
          Reflect.construct(
            target,
            [input instanceof target ? input : new URL(input, window.document.baseURI), init],
            newTarget,
          ),
      }),
    FormData: () =>
      new Proxy(FormData, {
        construct(target, [form, submitter], newTarget) {
          const data: FormData = Reflect.construct(target, [], newTarget);
          if (form) fill(data, form, new own.FormData(form, submitter ?? undefined));
          return data;
        },
      }),
    AbortSignal: () =>
      new Proxy(AbortSignal, { get: (target, key) => (key === "timeout" ? timeout : Reflect.get(target, key)) }),
  });
  function timeout(delay: number): AbortSignal {
    const controller = new AbortController();
    const reason = new DOMException("The operation timed out.", "TimeoutError");
    page.tab.stage.clock.after(delay, () => page.run(() => controller.abort(reason)));
    return controller.signal;
  }
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer", "readAsBinaryString"] as const) {
    const read = window.FileReader.prototype[name] as (blob: unknown, encoding?: string) => void;
    window.FileReader.prototype[name] = function (this: FileReader, blob: globalThis.Blob, encoding?: string) {
      if (blob instanceof own.Blob) return read.call(this, blob, encoding);
      const { type } = blob as globalThis.Blob;
      void (blob as globalThis.Blob)
        .arrayBuffer()
        .then((bytes) => read.call(this, new own.Blob([bytes], { type }), encoding));
    };
  }
}

/** jsdom knows which fields a form sends, but not of the files that were chosen, which are Node's. */
function fill(data: FormData, form: HTMLFormElement, fields: FormData): void {
  const pickers = [...form.elements].filter((it) => (it as HTMLInputElement).type === "file") as HTMLInputElement[];
  for (const [name, value] of fields) {
    if (typeof value === "string") data.append(name, value);
    else {
      const [picker] = pickers.splice(
        pickers.findIndex((it) => it.name === name),
        1,
      );
      const none = new File([], "", { type: "application/octet-stream" }) as globalThis.File;
      for (const file of picker.files?.length ? Array.from(picker.files) : [none]) data.append(name, file);
    }
  }
}
