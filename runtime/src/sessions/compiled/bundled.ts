// The project's modules inside a bundle. Each says what it declares and exports as it runs, and is then among its
// page's modules like one that was loaded from source.
import type { Code } from "../../engine";
import type { Instance } from "../../loader/instance";
import { errorOf, kit } from "../kit";
import type { Page } from "../page";

type Setters = Record<string, (value: unknown) => void>;

interface Hooks {
  declare(bindings: Instance["declared"]): void;
  /** `setters` assign to the functions that a typed mock may stand in for. */
  finish(exports: object, setters: Setters): void;
}

export class Bundled {
  private readonly instances = new Map<string, Instance>();

  constructor(private readonly page: Page) {}

  hooksFor(id: string): Hooks {
    const instance = this.instances.get(id) ?? this.add(id);
    return {
      declare: (bindings) => void (instance.declared = bindings),
      finish: (exports, setters) => {
        if (instance.state === "done") return;
        // Vue names a component by its file, which a production build leaves out.
        if (id.endsWith(".vue")) Reflect.set(Object(Reflect.get(exports, "default")), "__file", id);
        [instance.module.exports, instance.isNamespace, instance.state] = [assignable(exports, setters), true, "done"];
        this.page.tab.stage.unit.registry.onInstance?.(instance);
      },
    };
  }

  get(id: string): Instance {
    const instance = this.instances.get(id);
    if (instance) return instance;
    const hint = "under --compiled, a test can reach only the project's modules that the page has run";
    throw errorOf({ message: `${id} is not among the modules of this page's build`, hint });
  }

  /** The name in the source of a value that a module declares, such as a class. */
  nameOf(value: unknown): string | undefined {
    for (const { declared = [], state } of this.instances.values()) {
      const found = state === "done" && declared.find(([name, , get]) => /^[A-Z]/.test(name) && get() === value);
      if (found) return found[0];
    }
    return undefined;
  }

  private add(id: string): Instance {
    const instance = new kit.Instance({ id, filename: `${id}#page` } as Code);
    instance.state = "running";
    this.instances.set(id, instance);
    // The engine's handles are never negative.
    this.page.modules.registry.instances.set(-this.instances.size, instance);
    return instance;
  }
}

/** Defining an export anew, as a mock does, assigns to the variable behind it. */
function assignable(exports: object, setters: Setters): object {
  return new Proxy(
    {},
    {
      get: (_, name) => Reflect.get(exports, name),
      has: (_, name) => name in exports,
      ownKeys: () => Object.keys(exports),
      getOwnPropertyDescriptor: (_, name) =>
        name in exports ? { value: Reflect.get(exports, name), enumerable: true, configurable: true } : undefined,
      defineProperty(_, name: string, { get, value }) {
        if (Object.hasOwn(setters, name)) return (setters[name](get ? get() : value), true);
        const hint = "export it by its own name, as a function with a small first letter";
        throw errorOf({ message: `\`${name}\` cannot be replaced inside a production build`, hint });
      },
    },
  );
}
