// Prints the width and height of each page of page.pdf, in whole inches, as JSON.

import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

const pdf = readFileSync("page.pdf", "latin1");
// Firefox packs its pages into compressed object streams.
const streams = [...pdf.matchAll(/\/ObjStm.*?stream\r?\n(.*?)endstream/gs)];
const text = pdf + streams.map(([, bytes]) => inflateSync(Buffer.from(bytes, "latin1")).toString("latin1")).join();
const boxes = [...text.matchAll(/\/MediaBox \[ ?0 0 ([\d.]+) ([\d.]+)/g)];
console.log(JSON.stringify(boxes.map(([, ...sides]) => sides.map((points) => Math.round(points / 72)))));
