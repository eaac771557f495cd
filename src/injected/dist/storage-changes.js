// @generated from standalone/storage-changes.js by `make bundle`. Do not edit.
function(){
function catchUp(area,known){const changes=Object.create(null);for(let index=0;index<area.length;index++){const key=area.key(index)??"";const value=area.getItem(key)??"";if(known.get(key)!==value)known.
set(key,changes[key]=value)}if(known.size===area.length)return changes;for(const key of known.keys()){if(area.getItem(key)!==null)continue;known.delete(key);changes[key]=null}return changes}function storageChanges(token){
if(Reflect.get(window,"credentialless"))return void 0;const slot=Symbol.for("vibium.storage");const last=Reflect.get(globalThis,slot);const reading=last?.token===token?last:{token,local:new Map,session:new Map};
reading.token=crypto.getRandomValues(new Uint32Array(3)).join();Reflect.set(globalThis,slot,reading);try{return JSON.stringify({token:reading.token,isWhole:reading!==last,origin:location.protocol==="f\
ile:"?"file://":self.origin,local:catchUp(localStorage,reading.local),session:catchUp(sessionStorage,reading.session)})}catch{return void 0}}
return storageChanges(...arguments)}
