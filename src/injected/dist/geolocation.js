// @generated from standalone/geolocation.js by `make bundle`. Do not edit.
function(){
function emulateGeolocation(position){if(isSecureContext||!navigator.geolocation)return;const coords={altitude:null,altitudeAccuracy:null,heading:null,speed:null,...JSON.parse(position)};const answer=callback=>setTimeout(
()=>callback({coords,timestamp:Date.now()}));Object.assign(navigator.geolocation,{getCurrentPosition:callback=>void answer(callback),watchPosition:answer,clearWatch:id=>clearTimeout(id)})}
return emulateGeolocation(...arguments)}
