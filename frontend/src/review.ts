/** How far people have checked a transcript. */
import { texts } from "./texts";

export const REVIEWS = ["unreviewed", "in_review", "reviewed"] as const;

export const reviewNames = texts(
  { unreviewed: "Not reviewed", in_review: "In review", reviewed: "Reviewed" },
  { unreviewed: "Не вичитано", in_review: "На вичитці", reviewed: "Вичитано" },
);
