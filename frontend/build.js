// Builds the bundle that the Python package ships, with the licences of all that is in it.
import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../efir/web/static";
const { metafile } = await build({
  entryPoints: { efir: "src/main.tsx" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome120", "firefox121", "safari17.4"],
  charset: "utf8",
  loader: { ".woff2": "file" },
  assetNames: "[name]",
  legalComments: "none",
  metafile: true,
});

const hash = createHash("sha256");
for (const name of ["efir.js", "efir.css"]) hash.update(readFileSync(`${outdir}/${name}`));
const page = readFileSync("src/index.html", "utf8").replaceAll("{version}", hash.digest("hex").slice(0, 12));
writeFileSync(`${outdir}/index.html`, page);
copyFileSync("src/icon.svg", `${outdir}/icon.svg`);

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
});
writeFileSync(`${outdir}/licences.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));
