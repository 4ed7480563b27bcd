// Every text of the page, in English and in Chinese.

import { storedLanguage } from "./stored.js";

const texts = {
  otherLanguage: ["中文", "English"],
  signOut: ["Sign out", "退出"],
  back: ["All conversations", "全部对话"],
  loading: ["Loading…", "加载中…"],

  tokenLabel: ["The token under [http] in botmux's configuration", "botmux 配置中 [http] 下的 token"],
  tokenAdvice: ["No token? Send /web in a conversation's thread to get a link to it.", "没有 token？在对话的话题里发送 /web，即可获得它的链接。"],
  tokenRefused: ["That token was refused.", "这个 token 不正确。"],
  open: ["Open", "打开"],
  linkExpired: ["This link has expired. Send /web in the conversation's thread to get a new one.", "链接已过期。在对话的话题里发送 /web，即可获得新链接。"],

  "failure.unreachable": ["botmux does not answer, so this may be out of date. Trying again…", "botmux 没有响应，内容可能已过时。正在重试…"],
  "failure.away": ["{1} cannot be reached. This goes on when it is back.", "联系不上 {1}，恢复后会自动继续。"],
  "failure.missing": ["There is no such conversation. It may have been deleted.", "没有这个对话，它可能已被删除。"],
  "failure.broken": ["botmux cannot read this. Its log says why.", "botmux 无法读取，原因见它的日志。"],

  conversations: ["Conversations", "对话"],
  search: ["Search by title, person, project, machine or state", "搜索标题、发起人、项目、机器或状态"],
  "part.needsSomeone": ["Needs someone", "需要有人处理"],
  "part.open": ["Open", "进行中"],
  "part.closed": ["Closed", "已关闭"],
  showMore: ["Show more", "显示更多"],
  noneYet: ["No conversations yet. Send the bot a message.", "还没有对话。给机器人发条消息吧。"],
  noneFound: ["No conversation matches.", "没有匹配的对话。"],
  notListed: ["Not listed: what is on {1}, which cannot be reached.", "联系不上 {1}，上面的对话未列出。"],
  untitled: ["Untitled", "未命名"],
  someone: ["Person …{1}", "用户 …{1}"],
  now: ["just now", "刚刚"],

  "state.asleep": ["asleep", "休眠"],
  "state.starting": ["starting", "启动中"],
  "state.idle": ["idle", "空闲"],
  "state.working": ["working", "工作中"],
  "state.background": ["in the background", "后台工作中"],
  "state.waiting": ["waiting for an answer", "等待回答"],
  "state.limited": ["waiting for a usage limit", "等待用量恢复"],
  "state.broken": ["stopped by a fault", "因故障暂停"],
  "state.closed": ["closed", "已关闭"],
  "state.held": ["a message is held", "有消息在等待"],
  "hold.draft": ["held by a draft", "被草稿挡住"],
  "hold.second_draft": ["held by a draft", "被草稿挡住"],
  "hold.slot": ["held until a slot is free", "等待空位"],
  "hold.timers": ["held until a slot is free", "等待空位"],
  "hold.terminal": ["held at the terminal", "卡在终端"],
  "hold.unreachable": ["held: {1} does not respond", "{1} 没有响应"],

  conversation: ["Conversation", "对话"],
  terminal: ["Terminal", "终端"],
  showEarlier: ["Show earlier", "显示更早的内容"],
  toEnd: ["↓ Latest", "↓ 最新"],
  noEntries: ["There is nothing to read here.", "这里还没有内容。"],
  readOnly: ["Live and read-only. To answer or type, use the chat.", "实时画面，只读。回答或输入请在聊天中进行。"],
  noScreen: ["There is no terminal to show just now. It shows only while this conversation's {1} is on the screen.", "现在没有可显示的终端。只有这个对话的 {1} 在屏幕上时才会显示。"],

  "entry.task": ["Background task", "后台任务"],
  "entry.interrupted": ["Interrupted", "已中断"],
  "entry.compacted": ["Conversation compacted", "对话已压缩"],
  "entry.sent_back": ["A Stop hook sent {1} back to work", "Stop 钩子让 {1} 继续工作"],
  question: ["Question", "提问"],
  answer: ["Answer", "回答"],
  "outcome.failed": ["failed", "失败"],
  "outcome.refused": ["refused", "已拒绝"],
  cut: ["… cut here: only the start is kept", "… 此处截断：只保留了开头"],
};

const languages = ["en", "zh"];

export function language() {
  const wanted = storedLanguage.get() ?? navigator.language;
  return wanted.startsWith("zh") ? "zh" : "en";
}

export function switchLanguage() {
  storedLanguage.set(language() === "zh" ? "en" : "zh");
}

// say returns undefined for a key that has no text.
export function say(key, argument = "") {
  const text = texts[key]?.[languages.indexOf(language())];
  return text?.replace("{1}", () => argument);
}

const agentTitles = { claude: "Claude", codex: "Codex" };

// A machine that names no agent has only Claude.
export function sayAgent({ agent = "claude" }) {
  return agentTitles[agent] ?? agent;
}

export function sayState(conversation) {
  const { state, hold } = conversation;
  return say(`hold.${hold}`, sayAgent(conversation)) ?? say(`state.${state}`) ?? state;
}

// sayPerson falls back on the end of the id, which tells people apart.
export function sayPerson(person) {
  if (person?.name) return person.name;
  return person?.id ? say("someone", person.id.slice(-4)) : "";
}

export function sayTitle({ title }) {
  return title || say("untitled");
}

export function sayTime(time) {
  return new Date(time).toLocaleString(language(), { dateStyle: "medium", timeStyle: "short" });
}

const minutesIn = { day: 24 * 60, hour: 60, minute: 1 };

export function sayAge(time) {
  const minutes = (Date.now() - new Date(time)) / 60000;
  const unit = Object.keys(minutesIn).find((name) => minutes >= minutesIn[name]);
  if (!unit) return say("now");
  return new Intl.RelativeTimeFormat(language(), { style: "short" }).format(-Math.floor(minutes / minutesIn[unit]), unit);
}
