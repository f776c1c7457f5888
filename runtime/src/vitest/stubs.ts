// Globals and environment variables that a test has replaced for a while.
import { metaEnv } from "../loader/meta";

export class Stubs {
  private readonly globals = new Map<PropertyKey, PropertyDescriptor | undefined>();
  private readonly variables = new Map<string, string | undefined>();

  global(name: PropertyKey, value: unknown): void {
    if (!this.globals.has(name)) this.globals.set(name, Object.getOwnPropertyDescriptor(globalThis, name));
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true, enumerable: true });
  }

  get globalNames(): PropertyKey[] {
    return [...this.globals.keys()];
  }

  variable(name: string, value: unknown): void {
    if (!this.variables.has(name)) this.variables.set(name, process.env[name]);
    if (value === undefined) delete process.env[name];
    else metaEnv[name] = value;
  }

  restoreGlobals(): void {
    for (const [name, descriptor] of this.globals) {
      if (descriptor) Object.defineProperty(globalThis, name, descriptor);
      else Reflect.deleteProperty(globalThis, name);
    }
    this.globals.clear();
  }

  restoreVariables(): void {
    for (const [name, value] of this.variables) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
    this.variables.clear();
  }
}
