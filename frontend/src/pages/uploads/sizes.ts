import { language } from "../../preferences";

const UNITS = ["kilobyte", "megabyte", "gigabyte", "terabyte"];

export function fileSize(bytes: number): string {
  const step = Math.max(
    0,
    UNITS.findLastIndex((_, index) => bytes >= 1000 ** (index + 1)),
  );
  const size = bytes / 1000 ** (step + 1);
  return size.toLocaleString(language.value, { style: "unit", unit: UNITS[step], maximumSignificantDigits: 3 });
}
