// @generated from standalone/abridge.js by `make bundle`. Do not edit.
function(){
function abridge(logged){let budget=1e3;const copies=new Map;const copy=(value,depth)=>{budget--;if(typeof value==="string")return value.slice(0,1e4);if(typeof value!=="object"||value===null)return value;
if(copies.has(value))return copies.get(value);const kind=Object.prototype.toString.call(value).slice(8,-1);const hasBudget=()=>budget>0&&depth<20;if(kind==="Map"||kind==="Set"){const made2=kind==="Map"?
new Map:new Set;copies.set(value,made2);for(const[key,item]of value.entries()){if(!hasBudget())break;if(made2 instanceof Map)made2.set(copy(key,depth+1),copy(item,depth+1));else made2.add(copy(item,depth+
1))}return made2}const isList=kind==="Array"||/^(NodeList|HTMLCollection)$/.test(kind)&&value.length>budget;if(!isList&&kind!=="Object")return value;const made=isList?[]:Object.create(null);copies.set(
value,made);for(const key of isList?Array.prototype.keys.call(value):Object.keys(value)){if(!hasBudget())break;made[key]=copy(Object.getOwnPropertyDescriptor(value,key)?.value,depth+1)}return made};return copy(
logged,0)}
return abridge(...arguments)}
