// @generated from standalone/seed-session-storage.js by `make bundle`. Do not edit.
function(){
function seedSessionStorage(seed){const{origin,items}=JSON.parse(seed);if(window!==top||origin!==(location.protocol==="file:"?"file://":self.origin))return;for(const[key,value]of Object.entries(items))
sessionStorage.setItem(key,value)}
return seedSessionStorage(...arguments)}
