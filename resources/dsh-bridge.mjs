// Connects dsh to Engramory Desktop. It carries questions and answers, and decides nothing itself.
import { execFile } from 'node:child_process'
import { connect } from 'node:net'

export const name = 'engramory-bridge'
export const inject = ['tools']

const SOCKET_MS = 2000
const COMMAND_MS = 8000
const REST_MS = 30_000 // After a timeout, so that an app that hangs costs one wait and not one for each call.
const CONTEXT = 'engramory-desktop'
const HOST_VARIABLE = /^(ENGRAMORY_.*|DSH_HOME|CLAUDE_CONFIG_DIR)$/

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

function viaCommand([program, ...args], line) {
  return new Promise((resolve, reject) => {
    const options = { timeout: COMMAND_MS, maxBuffer: 1 << 26, windowsHide: true }
    const child = execFile(program, args, options, (error, reply) => (error ? reject(error) : resolve(reply)))
    child.stdin.on('error', () => {}).end(line)
  })
}

export function apply(ctx, config) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => HOST_VARIABLE.test(key)))
  const reports = new Map() // By session: the last report under way. They go in order, and before any question.
  let restUntil = 0

  // Undefined if neither the app nor its command answers: a listener that throws would fail the user's call.
  async function ask(method, session, params = {}) {
    try {
      const cwd = (session && ctx.get('workingDirectory')?.get(session)) ?? session?.header?.cwd ?? process.cwd()
      const caller = { host: 'dsh', cwd, sessionId: session?.id, env }
      const line = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...caller, ...params } }) + '\n'
      try {
        const reply = Date.now() >= restUntil && JSON.parse(await viaSocket(config.socket, line))
        if (reply.id === 1) return reply.result
      } catch (error) {
        if (error.hung) restUntil = Date.now() + REST_MS
      }
      return JSON.parse(await viaCommand(config.command, line)).result
    } catch {
      return undefined
    }
  }

  function report(method, session, params) {
    const sent = Promise.resolve(reports.get(session.id)).then(() => ask(method, session, params))
    reports.set(session.id, sent)
    sent.then(() => reports.get(session.id) === sent && reports.delete(session.id))
  }

  const allReported = () => Promise.all(reports.values())

  ctx.on('session/created', (session) => {
    const { parentSession, origin } = session.header
    const messages = session.snapshotEvents().filter((event) => event.type === 'user/message')
    report('session.open', session, {
      [origin === 'subagent' ? 'parent' : 'forkOf']: parentSession,
      history: messages.map((event, seq) => ({ seq, source: event.data.source })),
    })
  })
  // Unlike the session's own event, this one comes before the context is put together.
  ctx.on('agent/inbox/claimed', ({ agent, message }) => {
    const blocks = Array.isArray(message.content) ? message.content : []
    const text = blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n')
    report('session.message', agent.session, { text, source: message.source })
  })
  ctx.on('session/event', (session, event) => {
    if (event.type === 'turn/end') report('session.turnEnd', session)
  })
  ctx.on('session/flush', async () => void (await allReported()))
  ctx.effect(() => allReported)

  // The denial comes from a guard, which no other listener can overturn.
  const verdicts = new WeakMap()
  ctx.tools.guard((exec) => verdicts.get(exec)?.reason)
  const beforeTool = async (exec, next) => {
    const session = exec.agent?.session
    await reports.get(session?.id)
    verdicts.set(exec, await ask('guard.check', session, { tool: exec.name, arguments: exec.arguments }))
    return next()
  }
  ctx.on('tools/pre-execute', beforeTool, { prepend: true })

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
      const skill = await ask('skill.get', undefined, { others: listed.map(({ name }) => ({ name })) })
      if (JSON.stringify(skill) === registered) return
      registered = JSON.stringify(skill)
      dispose?.()
      dispose = skill ? scope.skills.register({ ...skill, source: 'runtime' }) : undefined
    }
    await refreshSkill()
  })

  ctx.inject(['systemPrompt'], (scope) => {
    // dsh calls `text` again after assembling, and that cannot wait, so each session's answer is kept.
    const given = new WeakMap()
    const entries = { [CONTEXT]: false, [`${CONTEXT}-required`]: true }
    const textOf = (session, required) => {
      const context = session && given.get(session)
      return context?.required === required ? context.text : ''
    }
    for (const [entry, required] of Object.entries(entries)) {
      const text = ({ agent }) => textOf(agent?.session, required)
      scope.systemPrompt.context({ name: entry, order: 900, required, interpolate: false, text })
    }
    const assemble = async (assembly, { agent }, next) => {
      const session = agent?.session
      const result = await next()
      if (!session) return result
      await reports.get(session.id)
      const others = result.contexts.filter((entry) => !(entry.name in entries)).map(({ name, text }) => ({ name, text }))
      const [context] = await Promise.all([ask('context.get', session, { others }), refreshSkill()])
      given.set(session, context)
      for (const entry of result.contexts) if (entry.name in entries) entry.text = textOf(session, entries[entry.name])
      return result
    }
    scope.on('system-prompt/assemble', assemble, { prepend: true })
  })
}
