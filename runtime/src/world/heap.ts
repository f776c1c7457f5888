/** A binary heap of things that fall due, the earliest first and, among equals, the oldest. */
export class Heap<T extends { due: number; order: number }> {
  private items: T[] = [];

  get first(): T | undefined {
    return this.items[0];
  }

  add(item: T): void {
    const { items } = this;
    let index = items.length;
    for (let parent; index > 0 && precedes(item, items[(parent = (index - 1) >> 1)]); index = parent)
      items[index] = items[parent];
    items[index] = item;
  }

  removeFirst(): void {
    const { items } = this;
    const last = items.pop() as T;
    if (items.length === 0) return;
    let index = 0;
    for (let child; (child = 2 * index + 1) < items.length; index = child) {
      if (child + 1 < items.length && precedes(items[child + 1], items[child])) child += 1;
      if (!precedes(items[child], last)) break;
      items[index] = items[child];
    }
    items[index] = last;
  }

  clear(): void {
    this.items = [];
  }
}

function precedes(a: { due: number; order: number }, b: typeof a): boolean {
  return a.due < b.due || (a.due === b.due && a.order < b.order);
}
