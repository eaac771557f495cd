// @generated from standalone/glance.js by `make bundle`. Do not edit.
function(){
function glance(){const title=String(Reflect.get(Document.prototype,"title",document)).slice(0,300);return JSON.stringify({title,width:innerWidth,height:innerHeight})}
return glance(...arguments)}
