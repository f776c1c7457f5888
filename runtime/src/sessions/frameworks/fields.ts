// State that a component keeps as the fields of an object, where the source declares no variable for it.
import { type Binding, BindingKind } from "../../loader/bindings";

export function fieldsOf(holder: unknown, kind = BindingKind.State, names = Object.keys(Object(holder))): Binding[] {
  return names.map((name) => [name, kind, () => Reflect.get(holder as object, name)]);
}

/** A class component's state, and its methods as handlers. */
export function membersOf(instance: { state?: unknown }): Binding[] {
  const names = [...Object.keys(instance), ...Object.getOwnPropertyNames(Object.getPrototypeOf(instance))];
  const methods = [...new Set(names)].filter((name) => typeof Reflect.get(instance, name) === "function");
  const bound = methods.map((name): Binding => [
    name,
    BindingKind.Plain,
    () => Reflect.get(instance, name).bind(instance),
  ]);
  return [...fieldsOf(instance.state), ...bound];
}
