// The table of entry points.

import { actionabilityChecks, prepareAction } from "./actions/actionability.js";
import { verifyChecked, waitForCheckedState } from "./actions/check.js";
import { dropPoint, verifyDropped } from "./actions/drag.js";
import { fill, insertAtFocus, startTyping, verifyTyped } from "./actions/fill.js";
import { focus, focusForKeys, pinFocusedElement } from "./actions/focus.js";
import { scroll, showElement } from "./actions/scroll.js";
import {
  inspectDropdown,
  selectNativeOption,
  verifyOptionChosen,
  waitForOption,
  whyTypeAheadFailed,
} from "./actions/select.js";
import { findFileInput, verifyUploaded, waitForOpenedFileInput, watchFileInput } from "./actions/upload.js";
import {
  reportAction,
  waitForLateActivity,
  watchFocusedElement,
  watchFromParentFrame,
} from "./actions/watch.js";
import {
  checkTimeZone,
  frameName,
  historyEntry,
  pageTitle,
  pageUrl,
  setContent,
  waitForLoad,
} from "./document.js";
import { pageText } from "./dom/text.js";
import { frameBoxInSlot, frameWindows, pointThroughFrame } from "./frames.js";
import { accessibilityTree } from "./queries/accessibility-tree.js";
import { find, findAll, mapControls } from "./queries/map.js";
import { countElements, isLocatorVisible, pageHtml, readElement } from "./queries/read.js";
import { waitForState, waitForText } from "./queries/wait.js";
import { annotate, holdResizes, pageMetrics, releaseResizes } from "./screenshot.js";
import { addTag, describeElements, dispatchOnElement, waitAndRead } from "./sdk.js";

/**
 * Maps the name by which the service calls an entry point to its function, which takes one JSON value.
 * @type {Record<string, (args: any) => unknown>}
 */
export const api = {
  addTag,
  aim: prepareAction,
  annotate,
  askedInput: waitForOpenedFileInput,
  checks: actionabilityChecks,
  checkTimeZone,
  chooser: inspectDropdown,
  chosen: verifyOptionChosen,
  count: countElements,
  describe: describeElements,
  dispatch: dispatchOnElement,
  dropped: verifyDropped,
  dropPoint,
  fileInput: findFileInput,
  fill,
  find,
  findAll,
  focus,
  focused: pinFocusedElement,
  focusForKeys,
  frameBox: frameBoxInSlot,
  frameName,
  frameWindows,
  historyEntry,
  holdResizes,
  insert: insertAtFocus,
  isVisible: isLocatorVisible,
  loaded: waitForLoad,
  map: mapControls,
  metrics: pageMetrics,
  option: waitForOption,
  pageHtml,
  pageText,
  read: readElement,
  readOnceThere: waitAndRead,
  releaseResizes,
  report: reportAction,
  scroll,
  select: selectNativeOption,
  setContent,
  show: showElement,
  startTyping,
  stirs: waitForLateActivity,
  throughFrame: pointThroughFrame,
  ticked: verifyChecked,
  tickState: waitForCheckedState,
  title: pageTitle,
  tree: accessibilityTree,
  typed: verifyTyped,
  uploaded: verifyUploaded,
  url: pageUrl,
  waitState: waitForState,
  waitText: waitForText,
  watch: watchFocusedElement,
  watchAround: watchFromParentFrame,
  watchFiles: watchFileInput,
  whyNotTypedTo: whyTypeAheadFailed,
};
