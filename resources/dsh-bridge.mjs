// Connects dsh to Engramory Desktop. It carries questions and answers, and decides nothing itself.
import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { connect } from 'node:net'

export const name = 'engramory-bridge'
export const inject = ['tools']

const SOCKET_MS = 2000
const COMMAND_MS = 8000
const REST_MS = 30_000 // After a timeout, so that an app that hangs costs one wait and not one for each call.
const RECENT_LENGTH = 4000
const CONTEXT = 'engramory-desktop'
// Dream's records go in a message of their own. dsh sends all contexts again, the index too, when any one changes.
const RECALL_SOURCE = { kind: 'plugin:engramory-recall', speaker: { role: 'none' } }
const ADDING_COMMANDS = ['plan', 'goal'] // Slash commands that queue a message which looks like a stranger's.
const HOST_VARIABLE = /^(ENGRAMORY_.*|DSH_HOME|CLAUDE_CONFIG_DIR)$/

const MEMORY_TOOL = /^mcp__engramory__/
const TICKET = '_ticket' // An extra argument by which the memory tools' server finds the conversation behind a call.

// Whether a chat bridge passed a message on without stamping it as the owner's. Used only when nobody can be asked.
function isStrangers(source) {
  const { role, chat = 'private' } = source?.speaker ?? {}
  if (role === 'none') return false
  return chat !== 'private' || (role ? role !== 'owner' : String(source?.kind).startsWith('plugin'))
}

const isRecall = ({ source }) => source?.kind === RECALL_SOURCE.kind && source.speaker?.role === 'none'

// The recall messages that the model still sees. They survive a resume or a fork, and a compaction removes them.
const recallsIn = (session) => (session.deriveMessages?.() ?? []).filter(isRecall)

// The title that an event gives its session, unless it only repeats a message: the app stores no message's text.
function titleIn({ type, data }, messages) {
  if (type !== 'session/title') return undefined
  const isOwnWording = data.source?.kind === 'provider' && messages?.every(({ text }) => !text.includes(data.title))
  return data.source?.kind === 'user' || isOwnWording ? data.title : undefined
}

function viaSocket(address, line) {
  return new Promise((resolve, reject) => {
    const socket = connect(address)
    const timer = setTimeout(() => socket.destroy(Object.assign(new Error('no answer'), { hung: true })), SOCKET_MS)
    let reply = ''
    socket.setEncoding('utf8').on('error', reject)
    socket.on('data', (chunk) => (reply += chunk).endsWith('\n') && socket.destroy())
    socket.on('close', () => (clearTimeout(timer), resolve(reply)))
    socket.write(line)
  })
}

// After an upgrade the app runs the earlier code until it is restarted, and the command runs the new code.
// Version 0.1.0 cannot tell that it was upgraded.
async function isOutdated(address) {
  const { result } = JSON.parse(await viaSocket(address, '{"jsonrpc": "2.0", "id": 1, "method": "hello"}\n'))
  return result?.restartNeeded === true || result?.version === '0.1.0'
}

function viaCommand([program, ...args], line) {
  return new Promise((resolve, reject) => {
    const options = { timeout: COMMAND_MS, maxBuffer: 1 << 26, windowsHide: true }
    const child = execFile(program, args, options, (error, reply) => (error ? reject(error) : resolve(reply)))
    child.stdin.on('error', () => {}).end(line)
  })
}

export function apply(ctx, config) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => HOST_VARIABLE.test(key)))
  const states = new WeakMap() // By session.
  const underWay = new Set()
  let restUntil = 0
  const answersByOrigin = new Map() // The latest context for each preset and folder.
  let latestAnswer // The latest context for any conversation.

  // Undefined if neither the app nor its command answers: a listener that throws would fail the user's call.
  async function ask(session, method, params = {}) {
    try {
      const cwd = (session && ctx.get('workingDirectory')?.get(session)) ?? session?.header?.cwd ?? process.cwd()
      const profile = ctx.get('profileContext')?.name
      // The user can pick another preset until the first message, so it is not recorded before then.
      const state = session && states.get(session)
      const preset = state?.seen.size || !method.startsWith('session.') ? state?.preset : undefined
      const caller = { host: 'dsh', cwd, sessionId: session?.id, profile, preset, env }
      const line = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...caller, ...params } }) + '\n'
      let command = config.command
      try {
        if (Date.now() >= restUntil) {
          if (await isOutdated(config.socket)) {
            command = [...command, '--app', 'outdated']
          } else {
            const reply = JSON.parse(await viaSocket(config.socket, line))
            if (reply.id === 1) return reply.result
          }
        }
      } catch (error) {
        if (error.hung) restUntil = Date.now() + REST_MS
      }
      return JSON.parse(await viaCommand(command, line)).result
    } catch {
      return undefined
    }
  }

  // A report that nobody took is kept, and sent again before the next report or question.
  function report(session, ...entries) {
    const state = stateOf(session)
    state.backlog.push(...entries)
    const sending = state.sending.then(async () => {
      while (state.backlog.length && (await ask(session, ...state.backlog[0]))) state.backlog.shift()
    })
    underWay.add((state.sending = sending))
    return sending.then(() => underWay.delete(sending))
  }

  // The sources of the messages that the service has not heard of, here and in the sessions that this is a subagent of.
  function unreportedSources(state) {
    if (!state) return []
    const own = state.backlog.flatMap(([method, params]) => (method === 'session.message' ? [params] : (params?.history ?? [])))
    return [...own.map(({ source }) => source ?? {}), ...unreportedSources(state.parent)]
  }

  // While a report is missing, the question carries what is missing in place of a session. A service that does not
  // know `unreported` then cannot judge the conversation by half its story.
  function whatIsMissing(session) {
    const state = stateOf(session)
    const sources = [...new Map(unreportedSources(state).map((source) => [JSON.stringify(source), source])).values()]
    if (!state.backlog.length && !sources.length) return {}
    return { sessionId: null, unreported: { sessionId: session.id, from: session.header.parentSession, sources } }
  }

  const originOf = (session) => JSON.stringify([stateOf(session).preset, session.header.cwd])

  // Why to refuse a tool call that nobody answers for. A conversation with no answer yet goes by its closest relative.
  function refusalIfSilent(session) {
    if (!session) return latestAnswer?.refusalIfSilent
    const state = stateOf(session)
    const answer = state.answer ?? state.parent?.answer ?? answersByOrigin.get(originOf(session)) ?? latestAnswer
    return answer?.refusalIfSilent ?? (unreportedSources(state).some(isStrangers) ? latestAnswer?.refusalForStrangers : undefined)
  }

  async function question(session, method, params) {
    if (!session) return ask(session, method, params)
    const state = stateOf(session)
    let answer, told
    do {
      told = state.seen.size
      await Promise.all([report(session), allReported()]) // A subagent's parent may have news too.
      answer = await ask(session, method, { ...params, ...whatIsMissing(session) })
    } while (told !== state.seen.size) // A message was queued meanwhile.
    return answer
  }

  // The messages that an event brings for the first time. One counts from when it is queued.
  function newMessages(session, { type, data }) {
    const { seen, commands } = stateOf(session)
    if (type === 'command/run' && ADDING_COMMANDS.includes(data.name)) commands.add(data.commandId)
    if (type === 'command/done') commands.delete(data.commandId)
    const messages = type === 'agent/inbox/spliced' ? data.inserted : type === 'user/message' ? [data] : []
    return messages
      .filter((message) => !isRecall(message))
      .filter((message) => seen.size < seen.add(message.id ?? message).size)
      .map(({ content, source }) => ({
        text: (Array.isArray(content) ? content : []).flatMap((block) => (block?.type === 'text' ? [block.text] : [])).join('\n'),
        source: commands.size && JSON.stringify(source) === '{"kind":"user"}' ? { ...source, speaker: { role: 'none' } } : source,
      }))
  }

  function follow(session, event) {
    open(session)
    const state = stateOf(session)
    const { recent } = state
    const hadMessages = state.seen.size > 0
    const messages = newMessages(session, event)
    if (event.type === 'agent-preset/selected') state.preset = event.data.agentPreset
    if (!hadMessages && messages.length && state.preset) report(session, ['session.open', {}]) // Records the preset.
    const title = titleIn(event, [...recent.values()])
    if (title) report(session, ['session.open', { title }])
    if (event.type === 'request/context') nameModel(session, event.data)
    // Before the first request, because a message is only kept if there is a model to observe it.
    else if (messages.length) nameModel(session, session.requestContext?.() ?? ctx.get('agents')?.get(session.id)?.options)
    for (const message of messages) {
      report(session, ['session.message', message])
      // The latest from each kind of source. With no app, nothing else remembers what to recall records for.
      const kind = JSON.stringify([message.source?.kind, message.source?.speaker?.role])
      recent.delete(kind)
      recent.set(kind, { ...message, text: message.text.slice(0, RECENT_LENGTH) })
    }
    if (event.type === 'turn/end') report(session, ['session.turnEnd'])
  }

  function nameModel(session, { provider, model } = {}) {
    const [state, named] = [stateOf(session), JSON.stringify([provider, model])]
    if (!provider || !model || state.model === named || session.header.origin === 'subagent') return
    state.model = named
    report(session, ['session.open', { model: { provider, model } }])
  }

  function open(session) {
    if (states.has(session)) return
    states.set(session, { backlog: [], sending: Promise.resolve(), seen: new Set(), commands: new Set(), recent: new Map() })
    const { parentSession, origin } = session.header
    const isSubagent = origin === 'subagent' // What it inherited is judged with its parent.
    const events = session.snapshotEvents().slice(isSubagent ? session.inheritedEventCount : 0)
    const state = states.get(session)
    state.preset = events.findLast(({ type }) => type === 'agent-preset/selected')?.data.agentPreset ?? session.header.agentPreset
    if (isSubagent) state.parent = states.get(ctx.get('agents')?.get(parentSession)?.session)
    const title = events.map((event) => titleIn(event)).findLast(Boolean)
    const history = events.flatMap((event) => newMessages(session, event)).map(({ source }, seq) => ({ seq, source }))
    report(session, ['session.open', { [isSubagent ? 'parent' : 'forkOf']: parentSession, history, title }])
  }

  const stateOf = (session) => (open(session), states.get(session))
  const allReported = () => Promise.all(underWay)

  ctx.on('session/created', open)
  ctx.on('session/event', follow)
  ctx.on('agent/inbox/claimed', ({ agent, message }) => follow(agent.session, { type: 'user/message', data: message }))
  ctx.on('session/flush', async () => void (await allReported()))
  ctx.effect(() => allReported)

  // The denial comes from a guard, which no other listener can overturn.
  const verdicts = new WeakMap()
  const ticketed = new WeakMap() // The arguments of a memory tool's call, with its ticket.
  ctx.tools.guard((exec) => verdicts.get(exec)?.reason)
  const beforeTool = async (exec, next) => {
    const session = exec.agent?.session
    if (MEMORY_TOOL.test(exec.name)) ticketed.set(exec, { ...exec.arguments, [TICKET]: randomUUID() })
    const verdict = await question(session, 'guard.check', { tool: exec.name, arguments: ticketed.get(exec) ?? exec.arguments })
    verdicts.set(exec, verdict ?? { reason: refusalIfSilent(session) })
    return next()
  }
  ctx.on('tools/pre-execute', beforeTool, { prepend: true })

  ctx.on('tools/execute', async (exec, next) => {
    const given = exec.arguments
    if (!ticketed.has(exec) || !Reflect.set(exec, 'arguments', ticketed.get(exec))) return next()
    try {
      return await next()
    } finally {
      exec.arguments = given
    }
  })

  ctx.on('tools/post-execute', async (exec, result, next) => {
    const [decision, notice] = [await next(), verdicts.get(exec)?.notice]
    if (!notice || result.isError || decision.kind !== 'accept' || 'value' in decision) return decision
    return { ...decision, content: [...(decision.content ?? result.content), { type: 'text', text: notice }] }
  })

  let refreshSkill = async () => {}
  ctx.inject(['skills'], async (scope) => {
    let registered, dispose
    refreshSkill = async () => {
      const listed = await scope.skills.list().catch(() => [])
      const skill = await ask(undefined, 'skill.get', { others: listed.map(({ name }) => ({ name })) })
      if (JSON.stringify(skill) === registered) return
      registered = JSON.stringify(skill)
      dispose?.()
      dispose = skill ? scope.skills.register({ ...skill, source: 'runtime' }) : undefined
    }
    await refreshSkill()
  })

  const recalls = new WeakMap() // By session: the answer whose records are due in the coming step.
  ctx.on('agent/pre-step', async ({ agent: { session } }, next) => {
    const decision = await next()
    const { recall: text, recallKeys: records } = recalls.get(session) ?? {}
    recalls.delete(session)
    // Records only go along with other messages. By themselves they would start a step where the turn should end.
    if (!text || decision.kind !== 'enter' || !decision.messages.length) return decision
    // An older app names no keys, and gives the same block at every step.
    if (recallsIn(session).some(({ content }) => content[0]?.text === text)) return decision
    const source = { ...RECALL_SOURCE, records: records ?? [] }
    const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source }
    return { ...decision, messages: [...decision.messages, message] }
  })

  ctx.inject(['systemPrompt'], (scope) => {
    // dsh calls `text` again after assembling, and that cannot wait, so each session's answer is kept.
    const given = new WeakMap()
    const entries = { [CONTEXT]: { required: false }, [`${CONTEXT}-required`]: { required: true } }
    const textOf = (session, { required }) => {
      const context = session && given.get(session)
      return context?.required === required ? context.text : ''
    }
    for (const [entry, { required }] of Object.entries(entries)) {
      const text = ({ agent }) => textOf(agent?.session, entries[entry])
      scope.systemPrompt.context({ name: entry, order: 900, required, interpolate: false, text })
    }
    // dsh puts back a required context that a listener removes. An empty one in the agent's own scope hides it for good.
    const withheld = new WeakMap() // By agent: how to show each hidden context again, by its name.
    const withhold = (agent, names) => {
      const hidden = withheld.get(agent) ?? new Map()
      withheld.set(agent, hidden)
      for (const [name, show] of hidden) {
        if (names.includes(name)) continue
        hidden.delete(name)
        show()
      }
      for (const name of names.filter((name) => !hidden.has(name))) {
        hidden.set(name, agent.ctx.get('systemPrompt').context({ name, order: 900, required: true, text: '' }))
      }
    }
    const assemble = async (assembly, { agent }, next) => {
      const session = agent?.session
      const result = await next()
      if (!session) return result
      const others = result.contexts.filter((entry) => !(entry.name in entries)).map(({ name, text }) => ({ name, text }))
      const recent = session.header.origin === 'subagent' ? [] : [...stateOf(session).recent.values()]
      const recalled = recallsIn(session).flatMap(({ source }) => source.records ?? [])
      const [context] = await Promise.all([question(session, 'context.get', { others, recent, recalled }), refreshSkill()])
      // A preset that takes only required contexts gets the records only where it gets the index.
      const isTaken = result.contexts.some(({ name }) => name in entries && entries[name].required === context?.required)
      recalls.set(session, isTaken ? context : undefined)
      given.set(session, context)
      if (context) {
        const { refusalIfSilent, refusalForStrangers } = context
        latestAnswer = stateOf(session).answer = { refusalIfSilent, refusalForStrangers }
        answersByOrigin.set(originOf(session), latestAnswer)
        withhold(agent, context.withhold ?? [])
      }
      for (const entry of result.contexts) if (withheld.get(agent)?.has(entry.name)) entry.text = ''
      for (const entry of result.contexts) if (entry.name in entries) entry.text = textOf(session, entries[entry.name])
      return result
    }
    scope.on('system-prompt/assemble', assemble, { prepend: true })
  })
}
