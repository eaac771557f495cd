// @generated from standalone/plain-json.js by `make bundle`. Do not edit.
function(){
function plainJson(root){const maxDepth=100;const quote=text=>`"${text.replace(/["\\]|[^ -\ud7ff\ue000-\u{10ffff}]/gu,escaped)}"`;const escaped=char=>{const short='"\\bfnrt'['"\\\b\f\n\r	'.indexOf(char)];
return`\\${short??`u${char.charCodeAt(0).toString(16).padStart(4,"0")}`}`};const ancestors=[];const object=entries=>`{${entries.filter(([,value])=>typeof value!=="function").map(([key,value])=>`${quote(
key)}:${write(value)}`).join(",")}}`;const describeNode=node=>{const whole=String(node.textContent??"").replace(/\s+/g," ").trim();const text=whole.length>200?`${whole.slice(0,200)}...`:whole;if(node.
nodeType!==1)return{node:node.nodeName,text};const attributes=Object.fromEntries(Array.from(node.attributes,({name,value})=>[name,value]));return{tag:node.localName,attributes,text}};const composite=value=>{
if(value.window===value)return'"[Window]"';const tag=Object.prototype.toString.call(value).slice(8,-1);if(tag==="RegExp")return quote(String(value));if(tag==="Error"||tag==="DOMException"){return write(
{name:value.name,message:value.message,...value})}if(tag!=="Object"&&value.nodeType&&value.nodeName)return write(describeNode(value));if(tag==="Map"&&[...value.keys()].every(key=>typeof key==="string"))
return object([...value]);if(tag==="ArrayBuffer")return write(new Uint8Array(value));if(!Array.isArray(value)&&typeof value.toJSON==="function")return write(value.toJSON());if(typeof value[Symbol.iterator]===
"function"&&typeof value.next!=="function"){return`[${Array.from(value,write).join(",")}]`}const entries=[];for(const key in value){if(tag!=="Object"||Object.hasOwn(value,key))entries.push([key,attempt(
()=>value[key])])}return object(entries)};const attempt=read=>{try{return read()}catch(error){return`[${error}]`}};const write=value=>{if(typeof value==="bigint")return Number.isSafeInteger(Number(value))?
`${value}`:`"${value}"`;if(typeof value==="string")return quote(value);if(typeof value==="boolean"||typeof value==="number"&&isFinite(value))return`${value}`;if(typeof value!=="object"||value===null)return"\
null";if(ancestors.includes(value))return'"[Circular]"';if(ancestors.length>=maxDepth)return'"[Too deep]"';ancestors.push(value);try{return composite(value)}catch(error){return quote(`[${error}]`)}finally{
ancestors.pop()}};return write(root)}
return plainJson(...arguments)}
