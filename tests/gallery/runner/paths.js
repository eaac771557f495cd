// Where the gallery's sources and build products are.

import { join } from "node:path";

export const GALLERY = join(import.meta.dirname, "..");
export const CACHE = join(GALLERY, "../../.cache/gallery");
export const BUNDLES = join(CACHE, "bundles");
