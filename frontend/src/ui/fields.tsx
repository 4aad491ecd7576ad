/** Controls for filters and settings. */
import { Search } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { address } from "../location";
import { parameter, setParameters } from "./parameters";

const PAUSE_MS = 250;

type Options<T> = readonly (readonly [value: T, name: string])[];

/** Sets the address's `q` when the typing pauses. */
export function TextFilter({ label }: { label: string }) {
  const applied = parameter("q") ?? "";
  const [typed, setTyped] = useState<string>();
  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), [address.value.pathname]);
  function type(text: string) {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      setParameters({ q: text }, { replace: true });
      setTyped(undefined);
    }, PAUSE_MS);
  }
  return (
    <div class="text-filter">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={1000}
        value={typed ?? applied}
        onInput={(event) => type(event.currentTarget.value)}
      />
    </div>
  );
}

/** Sets a parameter of the address. `any` names the absence of a choice. */
export function ChoiceFilter(props: { name: string; label: string; any: string; options: Options<string> }) {
  const value = parameter(props.name) ?? "";
  const isListed = !value || props.options.some(([option]) => option === value);
  return (
    <select
      class={value ? "choice-filter set" : "choice-filter"}
      aria-label={props.label}
      value={value}
      onChange={(event) => setParameters({ [props.name]: event.currentTarget.value })}
    >
      <option value="">{props.any}</option>
      {!isListed && <option value={value}>{value}</option>}
      {props.options.map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function Segments<T extends string>(props: {
  label: string;
  options: Options<T>;
  value: T;
  onChange: (value: T) => void;
}) {
  return (
    <fieldset class="segments" aria-label={props.label}>
      {props.options.map(([value, name]) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}

export function Suggestions({ id, values = [] }: { id: string; values?: string[] }) {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}
