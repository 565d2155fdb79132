// Connects OpenCode, version 1 or 2, to Engramory Desktop. It runs the app's hook command with the events that Claude
// Code would send, and decides nothing itself.
//
// What the hook adds to a conversation is kept here and put into each request, always at the same place, so the
// provider's cache stays valid. It is never stored in OpenCode's conversation, which the user may publish with /share.
// When a message that carried some of it is gone, as after a compaction or an undo, the memory is asked for afresh.
import { execFile } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'

const MOST_CONVERSATIONS = 200
const MOST_ANCESTORS = 32
const TOOLS_MS = 5000 // How long the first prompt waits for the memory tools in version 2.

// Resolves to the hook's reply, or to undefined if there is none. It never rejects: a throw would block the user's call.
function runHook({ hook: [program, ...args], seconds }, payload) {
  const options = { timeout: seconds * 1000, maxBuffer: 1 << 26, windowsHide: true }
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, reply) => (error ? reject(error) : resolve(reply)))
    child.stdin.on('error', () => {}).end(JSON.stringify(payload))
  })
    .then((reply) => JSON.parse(reply || '{}'))
    .catch(() => undefined)
}

const addedText = (reply) => reply?.hookSpecificOutput?.additionalContext

// The part that both versions share, for the conversations in one folder. `parentOf` resolves to a session's parent.
function bridge(config, cwd, parentOf) {
  const states = new Map() // By session, the most recently used last.

  function stateOf(session) {
    const state = states.get(session) ?? { prompts: [], added: new Map(), notices: new Map() }
    states.delete(session)
    states.set(session, state)
    if (states.size > MOST_CONVERSATIONS) states.delete(states.keys().next().value)
    return state
  }

  // A subagent has a session of its own. Its calls count as those of the conversation that started it.
  async function rootOf(session) {
    const state = stateOf(session)
    if (state.root) return state.root
    let root = session
    try {
      for (let depth = 0, parent; depth < MOST_ANCESTORS && (parent = await parentOf(root)); depth++) root = parent
      state.root = root
    } catch {} // It is looked up again next time.
    return root
  }

  const isSubagent = async (session) => (await rootOf(session)) !== session
  const send = async (session, event, fields) =>
    runHook(config, { hook_event_name: event, session_id: await rootOf(session), cwd, ...fields })

  return {
    // A prompt is reported with the first request that holds it. Only then is it known what came before.
    notePrompt(session, id, text) {
      stateOf(session).prompts.push({ id, text })
    },

    // Takes a request's messages as `{ id, role }`, reports the prompts among them, and fetches what is due.
    async beforeRequest(session, messages) {
      const [first, last] = [messages.find(isUsers), messages.findLast(isUsers)]
      if (!first || (await isSubagent(session))) return
      const state = stateOf(session)
      const ids = new Set(messages.map(({ id }) => id))
      const isIntact = state.start && state.start.id === first.id && [...state.added.keys()].every((id) => ids.has(id))
      const due = state.prompts.filter(({ id }) => ids.has(id) || !isIntact) // A compaction may have taken it already.
      state.prompts = state.prompts.filter((prompt) => !due.includes(prompt))
      if (!isIntact || (due.length && !state.start.wasAnswered)) {
        const isNew = messages.every(({ id, role }) => role === 'system' || due.some((prompt) => prompt.id === id))
        const reply = await send(session, 'SessionStart', { source: isNew ? 'startup' : 'resume' })
        state.start = { id: first.id, text: addedText(reply), wasAnswered: reply !== undefined }
        state.added.clear()
      }
      for (const { id, text } of due) {
        const added = addedText(await send(session, 'UserPromptSubmit', { prompt: text }))
        const carrier = ids.has(id) ? id : last.id
        if (added) state.added.set(carrier, [...(state.added.get(carrier) ?? []), added])
      }
    },

    // Returns the texts to put before and after each of a request's messages.
    additions(session, messages) {
      const { start, added } = stateOf(session)
      const first = messages.find(isUsers)
      return messages.map((message) => ({
        before: message === first && start?.text ? [start.text] : [],
        after: (isUsers(message) && added.get(message.id)) || [],
      }))
    },

    // Throws the guard's reason if it denies the call, which is how a plugin refuses one.
    async beforeTool(session, call, tool, input) {
      if (!config.checkedTools.includes(tool)) return
      const reply = await send(session, 'PreToolUse', { tool_name: tool, tool_input: input })
      if (reply?.decision === 'block') throw new Error(reply.reason)
      if (addedText(reply)) stateOf(session).notices.set(call, addedText(reply))
    },

    // Resolves to a notice to add to the tool's result, if there is one.
    async afterTool(session, call, tool) {
      if (config.shellTools.includes(tool)) return addedText(await send(session, 'PostToolUse', { tool_name: tool }))
      const { notices } = stateOf(session)
      const notice = notices.get(call)
      notices.delete(call)
      return notice
    },

    async endTurn(session) {
      if (!(await isSubagent(session))) await send(session, 'Stop')
    },
  }
}

const isUsers = ({ role }) => role === 'user'

function version1(config, { client, directory }) {
  const parentOf = async (id) => (await client.session.get({ path: { id } })).data.parentID
  const app = bridge(config, directory, parentOf)
  const commands = new Map() // By session: the slash command whose template is about to arrive as a prompt.
  const compacting = new Set() // The sessions whose next request asks for a summary.
  let ending // OpenCode does not wait for the listener of an event.
  return {
    async config(settings) {
      settings.mcp = { [config.server]: { type: 'local', command: config.tools }, ...settings.mcp }
    },
    async 'command.execute.before'({ sessionID, command, arguments: words }) {
      commands.set(sessionID, `/${command} ${words}`.trim())
    },
    async 'chat.message'({ sessionID }, { message, parts }) {
      const typed = parts.filter(({ type, synthetic }) => type === 'text' && !synthetic).map(({ text }) => text)
      app.notePrompt(sessionID, message.id, commands.get(sessionID) ?? typed.join('\n'))
      commands.delete(sessionID)
    },
    async 'experimental.session.compacting'({ sessionID }) {
      compacting.add(sessionID)
    },
    async 'experimental.chat.messages.transform'(_, { messages }) {
      const sessionID = messages[0]?.info.sessionID
      if (!sessionID || compacting.delete(sessionID)) return
      const infos = messages.map(({ info }) => info)
      await app.beforeRequest(sessionID, infos)
      app.additions(sessionID, infos).forEach(({ before, after }, at) => {
        const { info, parts } = messages[at]
        const part = (text) => ({ type: 'text', text, synthetic: true, sessionID, messageID: info.id })
        if (before.length || after.length) messages[at] = { info, parts: [...before.map(part), ...parts, ...after.map(part)] }
      })
    },
    'tool.execute.before': ({ sessionID, callID, tool }, { args }) => app.beforeTool(sessionID, callID, tool, args),
    async 'tool.execute.after'({ sessionID, callID, tool }, result) {
      const notice = await app.afterTool(sessionID, callID, tool)
      if (notice && typeof result?.output === 'string') result.output += `\n\n${notice}`
    },
    async event({ event }) {
      if (event.type === 'session.idle') ending = Promise.all([ending, app.endTurn(event.properties.sessionID)]).then(() => {})
    },
    dispose: async () => ending,
  }
}

// Version 2 starts an MCP server in the background, and would send the first requests without its tools.
async function toolsArrived(ctx, server) {
  for (const deadline = Date.now() + TOOLS_MS; Date.now() < deadline; await sleep(25)) {
    if ((await ctx.tool.list()).some(({ id }) => id.startsWith(`${server}_`))) return
    const status = (await ctx.mcp.list()).data.find(({ name }) => name === server)?.status.status
    if (status === 'failed' || status === 'disabled') return
  }
}

async function version2(config, ctx) {
  if (!ctx.session) return // Version 1 calls this too, with less to offer.
  const parentOf = async (sessionID) => (await ctx.session.get({ sessionID })).parentID
  const app = bridge(config, ctx.location.directory, parentOf)
  const part = (text) => ({ type: 'text', text })
  let tools
  await ctx.tool.hook('execute.before', ({ sessionID, id, tool, input }) => app.beforeTool(sessionID, id, tool, input))
  await ctx.tool.hook('execute.after', async (call) => {
    const notice = await app.afterTool(call.sessionID, call.id, call.tool)
    if (!notice || call.status !== 'completed') return
    const { content = [] } = call.result
    call.result = { ...call.result, content: [...(typeof content === 'string' ? [part(content)] : content), part(notice)] }
  })
  await ctx.session.hook('prompt', async ({ sessionID, messageID, prompt }) => {
    app.notePrompt(sessionID, messageID, prompt.text)
    await (tools ??= toolsArrived(ctx, config.server).catch(() => {}))
  })
  function addMemory({ sessionID, messages }) {
    app.additions(sessionID, messages).forEach(({ before, after }, at) => {
      if (!before.length && !after.length) return
      const content = [...before.map(part), ...messages[at].content, ...after.map(part)]
      messages[at] = Object.assign(Object.create(Object.getPrototypeOf(messages[at])), messages[at], { content })
    })
  }
  await ctx.session.hook('context', async (request) => {
    await app.beforeRequest(request.sessionID, request.messages)
    addMemory(request)
  })
  // These requests repeat the conversation. Without the memory they would miss the provider's cache.
  for (const kind of ['compaction', 'generate']) await ctx.session.hook(kind, addMemory)
  await ctx.session.hook('experimental.idle', ({ sessionID }) => app.endTurn(sessionID))
  await ctx.mcp.transform((servers) => {
    // In Code Mode the tools would be hidden behind a search.
    if (!servers.get(config.server)) servers.set(config.server, { type: 'local', command: config.tools, codemode: false })
  })
}

// Returns the entry points of both versions. `config` is what Connect wrote into OpenCode's plugins folder.
export const entryPoints = (config) => ({
  server: async (input) => version1(config, input),
  setup: (ctx) => version2(config, ctx),
})
