// @generated from standalone/indexed-db.js by `make bundle`. Do not edit.
function(){
var SPECIALS={undefined:void 0,null:null,NaN:NaN,Infinity:Infinity,"-Infinity":-Infinity,"-0":-0};var TYPED_ARRAYS={i8:Int8Array,ui8:Uint8Array,ui8c:Uint8ClampedArray,i16:Int16Array,ui16:Uint16Array,i32:Int32Array,
ui32:Uint32Array,f32:Float32Array,f64:Float64Array,bi64:BigInt64Array,bui64:BigUint64Array};var toBase64=bytes=>btoa(Array.from(bytes,byte=>String.fromCharCode(byte)).join(""));var fromBase64=text=>Uint8Array.
from(atob(text),c=>c.charCodeAt(0));async function encode(value,ids=new Map){const special=Object.keys(SPECIALS).find(name=>Object.is(SPECIALS[name],value));if(special)return{v:special};if(typeof value===
"bigint")return{bi:String(value)};if(typeof value!=="object")return value;if(value instanceof Date)return{d:value.toJSON()};if(value instanceof RegExp)return{r:{p:value.source,f:value.flags}};if(value instanceof
Error)return{e:{n:value.name,m:value.message,s:value.stack}};if(value instanceof ArrayBuffer)return{ab:{b:toBase64(new Uint8Array(value))}};const k=Object.keys(TYPED_ARRAYS).find(name=>value instanceof
TYPED_ARRAYS[name]);if(k)return{ta:{b:toBase64(new Uint8Array(value.buffer,value.byteOffset,value.byteLength)),k}};if(value instanceof Blob){const{type,name,lastModified}=value;return{blob:{b:toBase64(
new Uint8Array(await value.arrayBuffer())),type,name,lastModified}}}if(value[Symbol.toStringTag]==="CryptoKey"){const{algorithm,usages}=value;return{key:{jwk:await crypto.subtle.exportKey("jwk",value),
algorithm:await encode(algorithm),usages}}}if(ids.has(value))return{ref:ids.get(value)};const id=ids.size+1;ids.set(value,id);const each=async items=>{const encoded=[];for(const item of items)encoded.
push(await encode(item,ids));return encoded};if(Array.isArray(value))return{a:await each(value),id};if(value instanceof Set)return{s:await each(value),id};if(value instanceof Map){const flat=await each(
[...value].flat());return{m:[...value].map((_,index)=>({k:flat[2*index],v:flat[2*index+1]})),id}}if(Symbol.toStringTag in value)throw new TypeError(`a ${value[Symbol.toStringTag]} cannot be copied`);const values=await each(
Object.values(value));return{o:Object.keys(value).map((key,index)=>({k:key,v:values[index]})),id}}function spellOut([letter,...items],id){const pairs=()=>items.flatMap((k,index)=>index%2===0?[{k,v:items[index+
1]}]:[]);return{[letter]:letter==="o"||letter==="m"?pairs():items,id}}async function decode(value,objects=new Map){if(typeof value!=="object"||value===null)return value;if(Array.isArray(value))return decode(
spellOut(value,objects.size+1),objects);if("ref"in value)return objects.get(value.ref);if("v"in value)return SPECIALS[value.v];if("bi"in value)return BigInt(value.bi);if("d"in value)return new Date(value.
d??NaN);if("u"in value)return value.u;if("r"in value)return new RegExp(value.r.p,value.r.f);if("e"in value)return Object.assign(new Error(value.e.m),{name:value.e.n,stack:value.e.s});if("ab"in value)return fromBase64(
value.ab.b).buffer;if("ta"in value)return new TYPED_ARRAYS[value.ta.k](fromBase64(value.ta.b).buffer);if("blob"in value){const{b,name,...options}=value.blob;return name===void 0?new Blob([fromBase64(b)],
options):new File([fromBase64(b)],name,options)}if("key"in value)return crypto.subtle.importKey("jwk",value.key.jwk,await decode(value.key.algorithm),true,value.key.usages);const made=value.a?[]:value.
s?new Set:value.m?new Map:{};objects.set(value.id,made);for(const item of value.a??[])made.push(await decode(item,objects));for(const item of value.s??[])made.add(await decode(item,objects));for(const{
k,v}of value.m??[])made.set(await decode(k,objects),await decode(v,objects));for(const{k,v}of value.o??[])Object.defineProperty(made,k,{value:await decode(v,objects),enumerable:true,writable:true,configurable:true});
return made}var MAX_CHARS=2e6;var BATCH=50;var LEFT_OUT=Symbol.for("vibium.databasesLeftOut");function resultOf(request){return new Promise((resolve,reject)=>{request.onsuccess=()=>resolve(request.result);request.
onerror=()=>reject(request.error);request.addEventListener("blocked",()=>reject(new Error("a page holds an older version of the database open")))})}async function open(name,version,upgrade){const request=indexedDB.
open(name,version);request.onupgradeneeded=()=>upgrade(request);const database=await resultOf(request);database.onversionchange=()=>database.close();return database}function describePath(path){if(path===
null)return{};return typeof path==="string"?{keyPath:path}:{keyPathArray:[...path]}}function bytesOf(value){if(value instanceof Blob)return value.size;return value instanceof ArrayBuffer||ArrayBuffer.
isView(value)?value.byteLength:0}async function readStore(database,name,budget){const begin=()=>database.transaction(name).objectStore(name);const store=begin();const indexes=[...store.indexNames].map(
each=>store.index(each)).map(({name:name2,keyPath,multiEntry,unique})=>({name:name2,...describePath(keyPath),multiEntry,unique}));const records=[];for(let range=null;;){const batch=begin();const[keys,
values]=await Promise.all([resultOf(batch.getAllKeys(range,BATCH)),resultOf(batch.getAll(range,BATCH))]);for(const[index,value]of values.entries()){if(bytesOf(value)>budget.chars)throw new RangeError;
const keyEncoded=store.keyPath===null?await encode(keys[index]):void 0;const record={keyEncoded,valueEncoded:await encode(value)};budget.chars-=JSON.stringify(record).length;if(budget.chars<0)throw new RangeError;
records.push(record)}if(keys.length<BATCH)break;range=IDBKeyRange.lowerBound(keys.at(-1),true)}return{name,...describePath(store.keyPath),autoIncrement:store.autoIncrement,indexes,records}}async function readDatabase(name){
const database=await open(name,void 0,request=>request.transaction?.abort());try{const[stores,budget]=[[],{chars:MAX_CHARS}];for(const store of database.objectStoreNames)stores.push(await readStore(database,
store,budget));return{name,version:database.version,stores}}finally{database.close()}}async function writeDatabase({name,version,stores}){const held=(await indexedDB.databases()).find(each=>each.name===
name)?.version??0;const database=await open(name,Math.max(version,held),({result})=>{for(const{name:name2,keyPath,keyPathArray,autoIncrement,indexes}of stores){if(result.objectStoreNames.contains(name2))
continue;const store=result.createObjectStore(name2,{keyPath:keyPathArray??keyPath,autoIncrement});for(const index of indexes)store.createIndex(index.name,index.keyPathArray??index.keyPath??"",index)}});
try{for(const{name:name2,records}of stores){const pairs=[];for(const{key,keyEncoded,value,valueEncoded}of records)pairs.push([valueEncoded===void 0?value:await decode(valueEncoded),key??await decode(keyEncoded)]);
const transaction=database.transaction(name2,"readwrite",{durability:"strict"});for(const[value,key]of pairs)transaction.objectStore(name2).put(value,key);await new Promise((resolve,reject)=>{transaction.
oncomplete=resolve;transaction.onabort=()=>reject(transaction.error)})}}finally{database.close()}}async function readAll(){const hopeless=Reflect.get(globalThis,LEFT_OUT)??new Set;Reflect.set(globalThis,
LEFT_OUT,hopeless);const[databases,leftOut]=[[],[]];const names=(await indexedDB.databases()).map(({name})=>name??"").sort();for(const name of names){try{if(!hopeless.has(name))databases.push(await readDatabase(
name))}catch(error){if(!/^(RangeError|TypeError|InvalidAccessError)$/.test(Object(error).name))throw error;hopeless.add(name)}if(hopeless.has(name))leftOut.push(name)}const origin=location.protocol===
"file:"?"file://":self.origin;return JSON.stringify({origin,json:JSON.stringify(databases),leftOut})}async function indexedDb(request){if(request===void 0)return self.origin==="null"&&location.protocol!==
"file:"?void 0:readAll();for(const database of JSON.parse(request))await writeDatabase(database);return void 0}
return indexedDb(...arguments)}
