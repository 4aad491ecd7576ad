/** A page's filters live in the address, so that they can be shared and gone back to. */
import { address, go } from "../location";

export type Changes = Record<string, string | undefined>;

export function parameter(name: string): string | undefined {
  return address.value.searchParams.get(name) || undefined;
}

export function chosen<T extends string>(name: string, options: readonly T[]): T | undefined {
  return options.find((option) => option === parameter(name));
}

/** This page with other parameters, and from the start of its list unless `page` is among them. */
export function linkWith(changes: Changes): string {
  const url = new URL(address.value);
  for (const [name, value] of Object.entries({ page: undefined, ...changes })) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.pathname + url.search;
}

export function setParameters(changes: Changes, options?: { replace: boolean }): void {
  go(linkWith(changes), options);
}

export function cleared(names: readonly string[]): Changes {
  return Object.fromEntries(names.map((name) => [name, undefined]));
}
