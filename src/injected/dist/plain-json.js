// @generated from standalone/plain-json.js by `make bundle`. Do not edit.
function(){
function plainJson(root){const maxDepth=100;const escapes={'"':'\\"',"\\":"\\\\","\b":"\\b","\f":"\\f","\n":"\\n","\r":"\\r","	":"\\t"};const isIn=(char,from,to)=>char!==void 0&&char>=from&&char<=to;const quote=text=>{
let quoted="";for(let index=0;index<text.length;index++){const char=text[index];if(char>=" "&&char<"\uD800"&&char!=='"'&&char!=="\\")quoted+=char;else if(isIn(char,"\uD800","\uDBFF")&&isIn(text[index+
1],"\uDC00","\uDFFF"))quoted+=char+text[++index];else if(char>"\uDFFF")quoted+=char;else quoted+=escapes[char]??`\\u${char.charCodeAt(0).toString(16).padStart(4,"0")}`}return`"${quoted}"`};const ancestors={};
let depth=0;const list=items=>{let written="";for(let index=0;index<items.length;index++)written+=(index>0?",":"")+write(items[index]);return`[${written}]`};const fields=(value,inherited)=>{const prototype=inherited?
null:Object.getPrototypeOf(value);let written="";for(const key in value){if(prototype&&key in prototype&&!Object.hasOwn(value,key))continue;let field;try{field=value[key]}catch(error){field=`[${error}\
]`}if(typeof field!=="function")written+=`${written&&","}${quote(key)}:${write(field)}`}return`{${written}}`};const describeNode=node=>{const own=name=>Reflect.get(Object.getPrototypeOf(node),name,node);
const whole=String(own("textContent")??"").replace(/\s+/g," ").trim();const text=whole.length>200?`${whole.slice(0,200)}...`:whole;if(own("nodeType")!==1)return{node:own("nodeName"),text};const attributes=Object.
fromEntries(Array.from(own("attributes"),({name,value})=>[name,value]));return{tag:own("localName"),attributes,text}};const composite=value=>{if(value instanceof Array||Array.isArray(value))return list(
value);if(value.window===value)return'"[Window]"';const tag=Object.prototype.toString.call(value);if(tag==="[object RegExp]")return quote(`${value}`);if(tag==="[object Error]"||tag==="[object DOMExcep\
tion]"){return write({name:value.name,message:value.message,...value})}const isPlain=tag==="[object Object]";if(!isPlain&&value.nodeType&&value.nodeName)return write(describeNode(value));if(tag==="[ob\
ject Map]"&&[...value.keys()].every(key=>typeof key==="string")){return fields(Object.fromEntries(value),false)}if(tag==="[object ArrayBuffer]")return list(new Uint8Array(value));if(typeof value.toJSON===
"function")return write(value.toJSON());if(typeof value[Symbol.iterator]==="function"&&typeof value.next!=="function")return list([...value]);return fields(value,!isPlain)};const write=value=>{if(typeof value===
"bigint")return value*value<=9007199254740991n**2n?`${value}`:`"${value}"`;if(typeof value==="string")return quote(value);if(typeof value==="boolean"||typeof value==="number"&&value-value===0)return`${value}`;
if(typeof value!=="object"||value===null)return"null";for(let level=0;level<depth;level++)if(ancestors[level]===value)return'"[Circular]"';if(depth>=maxDepth)return'"[Too deep]"';ancestors[depth++]=value;
try{return composite(value)}catch(error){if(error?.name!=="SecurityError")throw error;return quote(`[${error}]`)}finally{depth--}};return write(root)}
return plainJson(...arguments)}
