// A production build of React does not say which component is rendering. But it lists on each fiber the contexts
// that its last render read, and reading one, unlike calling a hook, is allowed anywhere in a render. So each
// component and hook reads a context of its own, which is found again by walking the tree.
import type { Render } from "../names/state";
import type { Page } from "../page";

export interface Dependency {
  context: object;
  next: Dependency | null;
}

/** Gives nothing outside a render, where all hooks are the one function that refuses. */
export function leaveMark(dispatcher: object): object | undefined {
  const { useState, useEffect, readContext } = dispatcher as Record<string, (context: object) => void>;
  if (useState === useEffect) return undefined;
  const mark = {};
  readContext(mark);
  return mark;
}

export function markedRender({ state }: Page, first: Dependency | null): Render | undefined {
  let render: Render | undefined;
  for (let dependency = first; dependency; dependency = dependency.next) {
    const part = state.renders.get(dependency.context);
    if (!part) continue;
    // A component that sets state as it renders starts again.
    const isStart = !render || render.scopes[0][0] === part.scopes[0][0];
    render = isStart ? part : { ...part, scopes: [...(render?.scopes ?? []), ...part.scopes] };
  }
  return render;
}
