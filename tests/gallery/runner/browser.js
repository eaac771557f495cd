// What both tools' browsers have in common.

/** Chrome's flag that makes every host but this machine fail to resolve. */
export const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.*";
