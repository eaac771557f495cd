// @generated from standalone/clock.js by `make bundle`. Do not edit.
function(){
var global=globalThis;function fakeClock(request){const key=Symbol.for("vibium.clock");if(!global[key])Object.defineProperty(global,key,{value:install()});return global[key](JSON.parse(request))}function install(){
const realNow=Date.now;const realTicks=performance.now.bind(performance);const realTimeout=setTimeout.bind(global);const realClear=clearTimeout.bind(global);const timers=new Map;let lastId=1e9;let alarm=0;
let alarmDue=Infinity;let firing=false;let paused=false;let fixed=null;let baseTicks=0;let baseRealTicks=0;let dateOffset=realNow()-Math.floor(realTicks());const ticks=()=>paused?baseTicks:baseTicks+Math.
floor(realTicks()-baseRealTicks);const now=()=>fixed??dateOffset+ticks();const setPaused=pause=>{baseTicks=ticks();baseRealTicks=realTicks();paused=pause};const earliest=()=>{let first;for(const entry of timers)
if(!first||entry[1].due<first[1].due)first=entry;return first};const fire=([id,timer])=>{if(timer.every)timer.due=ticks()+timer.every;else timers.delete(id);firing=true;try{timer.callback()}catch(error){
reportError(error)}firing=false};const scheduleAlarm=()=>{realClear(alarm);alarmDue=(paused?void 0:earliest()?.[1].due)??Infinity;if(alarmDue===Infinity)return;alarm=realTimeout(()=>{const next=earliest();
if(next&&next[1].due<=ticks())fire(next);scheduleAlarm()},alarmDue-ticks())};const add=(callback,delay,repeats=false)=>{const wait=Math.max(Number(delay)|0,repeats||firing?1:0);const due=ticks()+wait;
timers.set(++lastId,{due,every:repeats?wait:void 0,callback});if(due<alarmDue)scheduleAlarm();return lastId};const channel=new MessageChannel;const nextTask=()=>new Promise(resolve=>{channel.port1.addEventListener(
"message",resolve,{once:true});channel.port1.start();channel.port2.postMessage(0)});const advanceTimers=async({jump,run})=>{setPaused(true);scheduleAlarm();const end=baseTicks+(jump??run??0);if(jump)baseTicks=
end;for(let next=earliest();next&&next[1].due<=end;next=earliest()){baseTicks=Math.max(baseTicks,next[1].due);fire(next);firing=true;await nextTask()}firing=false;baseTicks=end};const set=clock=>{setPaused(
clock.paused);fixed=clock.fixed;dateOffset=clock.time+(clock.paused?0:realNow()-clock.since)-baseTicks;scheduleAlarm()};const timerSetter=repeats=>(handler,delay,...args)=>add(()=>typeof handler==="fu\
nction"?handler.apply(global,args):global.eval(`${handler}`),delay,repeats);global.setTimeout=timerSetter(false);global.setInterval=timerSetter(true);global.requestAnimationFrame=callback=>add(()=>callback(
ticks()),16-ticks()%16);global.requestIdleCallback=callback=>add(()=>callback({didTimeout:false,timeRemaining:()=>50}),1);for(const name of["clearTimeout","clearInterval","cancelAnimationFrame","cance\
lIdleCallback"]){const real=global[name]?.bind(global);global[name]=id=>void(timers.delete(Number(id))||real?.(id))}performance.now=ticks;replaceDates(now);return({clock,advance})=>advance?advanceTimers(
advance).then(()=>set(clock)):set(clock)}function replaceDates(now){global.Date=new Proxy(Date,{construct:(real,args,kind)=>Reflect.construct(real,args.length?args:[now()],kind),apply:real=>new real(now()).
toString()});Date.now=now;Date.prototype.constructor=Date;const formats=Intl.DateTimeFormat.prototype;const toParts=formats.formatToParts;const formatter=Object.getOwnPropertyDescriptor(formats,"forma\
t")?.get;formats.formatToParts=function(date){return toParts.call(this,date??now())};Object.defineProperty(formats,"format",{get(){const format=formatter?.call(this);return date=>format(date??now())}});
const temporal=global.Temporal;if(!temporal)return;const instant=()=>temporal.Instant.fromEpochMilliseconds(now());const zoned=(zone=temporal.Now.timeZoneId())=>instant().toZonedDateTimeISO(zone);Object.
assign(temporal.Now,{instant,zonedDateTimeISO:zoned});for(const kind of["Date","Time","DateTime"]){temporal.Now[`plain${kind}ISO`]=zone=>zoned(zone)[`toPlain${kind}`]()}}
return fakeClock(...arguments)}
