// @generated from standalone/report-effects.js by `make bundle`. Do not edit.
function(){
var EFFECT_EVENT="vibium:effect";var WATCH_END_EVENT="vibium:watch-end";function reportEffects(){const drawing="clearRect drawImage fill fillRect fillText putImageData stroke strokeRect strokeText";const rendering="\
clear drawArrays drawArraysInstanced drawElements drawElementsInstanced";const methods={BroadcastChannel:"postMessage",CanvasRenderingContext2D:drawing,Clipboard:"write writeText",GPUQueue:"submit",IDBDatabase:"\
transaction",IDBFactory:"open deleteDatabase",MessagePort:"postMessage",OffscreenCanvasRenderingContext2D:drawing,RTCDataChannel:"send",Scheduler:"postTask",ServiceWorker:"postMessage",WebGL2RenderingContext:rendering,
WebGLRenderingContext:rendering,WebSocket:"send",Worker:"postMessage"};const reporting={apply(method,receiver,args){const effect=document.createEvent("Event");effect.initEvent(EFFECT_EVENT);EventTarget.
prototype.dispatchEvent.call(window,effect);return Reflect.apply(method,receiver,args)}};for(const[className,names]of Object.entries(methods)){const prototype=Reflect.get(window,className)?.prototype;
for(const name of names.split(" ")){const method=prototype?.[name];if(typeof method!=="function")continue;const proxy=prototype[name]=new Proxy(method,reporting);const restore=()=>prototype[name]===proxy&&
(prototype[name]=method);EventTarget.prototype.addEventListener.call(window,WATCH_END_EVENT,restore,{once:true})}}}
return reportEffects(...arguments)}
