// @generated from standalone/websockets.js by `make bundle`. Do not edit.
function(){
function watchWebSockets(channel){const mark=Symbol.for("vibium.websockets");if(Reflect.has(globalThis.WebSocket,mark))return;const asText=data=>typeof data==="string"?data:"[binary]";globalThis.WebSocket=
class WebSocket extends globalThis.WebSocket{#id=crypto.getRandomValues(new Uint32Array(1))[0];constructor(...args){super(...args);this.#report("created",{url:String(args[0])});this.addEventListener("\
message",({data})=>this.#report("message",{data:asText(data),direction:"received"}));this.addEventListener("close",({code,reason})=>this.#report("closed",{code,reason}))}send(data){super.send(data);this.#report(
"message",{data:asText(data),direction:"sent"})}#report(event,details){channel(JSON.stringify({event,id:this.#id,...details}))}};Reflect.defineProperty(globalThis.WebSocket,mark,{})}
return watchWebSockets(...arguments)}
