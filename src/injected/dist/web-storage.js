// @generated from standalone/web-storage.js by `make bundle`. Do not edit.
function(){
function webStorage(request){const items=area=>{const found=Object.create(null);for(let index=0;index<area.length;index++){const key=area.key(index)??"";found[key]=area.getItem(key)}return found};const read=()=>{
try{const origin=location.protocol==="file:"?"file://":self.origin;return JSON.stringify({origin,local:items(localStorage),session:items(sessionStorage)})}catch{return"null"}};const replace=(area,wanted)=>{
if(!wanted)return;area.clear();for(const[key,value]of Object.entries(wanted))area.setItem(key,value)};if(typeof request==="function"){if(window!==top)return;addEventListener("beforeunload",()=>request(
read()));Reflect.get(window,"navigation")?.addEventListener("navigate",()=>{if(!document.body)request(read())})}else{const{local,session}=JSON.parse(request);replace(localStorage,local);replace(sessionStorage,
session)}}
return webStorage(...arguments)}
