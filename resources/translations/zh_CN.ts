<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
<name>Engramory</name>
<message>
<source>"private" or "social", in lower case</source>
<translation>小写的 "private" 或 "social"</translation>
</message>
<message>
<source>/ {most} KB</source>
<translation>/ {most} KB</translation>
</message>
<message>
<source>/ {most} bytes</source>
<translation>/ {most} 字节</translation>
</message>
<message>
<source>/ {most} characters</source>
<translation>/ {most} 字符</translation>
</message>
<message>
<source>/ {most} lines</source>
<translation>/ {most} 行</translation>
</message>
<message>
<source>1 agent connected</source>
<translation>已连接 1 个智能体</translation>
</message>
<message>
<source>1 note</source>
<translation>1 条笔记</translation>
</message>
<message>
<source>1 note lies past the cap, so agents do not see it.</source>
<translation>有 1 条笔记在上限之外，智能体看不到。</translation>
</message>
<message>
<source>1 store watched</source>
<translation>正在监视 1 个记忆库</translation>
</message>
<message>
<source>A guest's</source>
<translation>访客的</translation>
</message>
<message>
<source>A guest's message came from {source}.</source>
<translation>有一条访客消息来自 {source}。</translation>
</message>
<message>
<source>A host's own memory folder cannot be withheld, because the host loads it by itself: {hosts}.</source>
<translation>宿主自带的记忆文件夹由宿主自己加载，无法对访客隐藏：{hosts}。</translation>
</message>
<message>
<source>A message came from a group chat, through {source}.</source>
<translation>有一条消息来自群聊，经由 {source}。</translation>
</message>
<message>
<source>A message came from a terminal, an editor, or a bridge that names no speaker.</source>
<translation>有一条消息来自终端、编辑器，或不标明发言人的桥接程序。</translation>
</message>
<message>
<source>A message came from {source}.</source>
<translation>有一条消息来自 {source}。</translation>
</message>
<message>
<source>A message came through dsh's web API with no time zone, or from another user.</source>
<translation>有一条消息经 dsh 的 Web API 发来，没有时区，或来自其他用户。</translation>
</message>
<message>
<source>A message could not be recorded, so its speaker is not known.</source>
<translation>有一条消息没能记录下来，无法知道是谁发的。</translation>
</message>
<message>
<source>A message did not say who wrote it.</source>
<translation>有一条消息没有标明是谁发的。</translation>
</message>
<message>
<source>A message named its speaker in a way that cannot be read.</source>
<translation>有一条消息的发言人标记无法识别。</translation>
</message>
<message>
<source>A store is a folder of markdown in which an agent keeps what it learns: one small note for each fact, and an index that it loads every time. Engramory shows how full that index is, and which notes the agent can no longer see.</source>
<translation>记忆库是一个 Markdown 文件夹，智能体把学到的东西记在里面：每件事一条小笔记，外加一份每次都会加载的索引。Engramory 会显示索引有多满，以及哪些笔记智能体已经看不到了。</translation>
</message>
<message>
<source>Add a folder…</source>
<translation>添加文件夹…</translation>
</message>
<message>
<source>Add a project…</source>
<translation>添加项目…</translation>
</message>
<message>
<source>Add…</source>
<translation>添加…</translation>
</message>
<message>
<source>Agents</source>
<translation>智能体</translation>
</message>
<message>
<source>Agents do not see its index from line {line} on.</source>
<translation>智能体看不到索引第 {line} 行起的内容。</translation>
</message>
<message>
<source>Agents do not see what lies past the cap.</source>
<translation>智能体看不到上限之外的内容。</translation>
</message>
<message>
<source>Agents load the index up to here. The guard refuses a write that grows it further.</source>
<translation>智能体只加载上限以内的索引。让索引超出上限的写入会被守卫拒绝。</translation>
</message>
<message>
<source>Already writing the memory: {hosts}. Two writers can overwrite each other's index lines, so consider making this one a reader.</source>
<translation>已在写入记忆的有：{hosts}。两个写入者可能互相覆盖索引行，建议把这一个设为只读。</translation>
</message>
<message>
<source>Also give it what Claude Code remembers of a project</source>
<translation>同时提供 Claude Code 对项目的记忆</translation>
</message>
<message>
<source>An agent could not save to {name}</source>
<translation>智能体无法保存到 {name}</translation>
</message>
<message>
<source>And {count} more, which `engramory status` lists.</source>
<translation>另有 {count} 条，可用 `engramory status` 查看。</translation>
</message>
<message>
<source>Any other agent</source>
<translation>其他智能体</translation>
</message>
<message>
<source>Applies only while companion mode is on.</source>
<translation>仅在大肥鱼模式开启时生效。</translation>
</message>
<message>
<source>Archive</source>
<translation>归档</translation>
</message>
<message>
<source>Are you the only one who writes in this conversation, or reads it?

It gets your memory from its next message on. If a bridge brings other people into it without saying so, as a group chat can, they can learn what the character knows of you.</source>
<translation>这个对话只有你一个人发言和阅读吗？

从下一条消息起，它会获得你的记忆。如果桥接程序不加说明地带入了别人（比如群聊），他们就可能得知角色所知道的关于你的事。</translation>
</message>
<message>
<source>As a reader: it gets the memory, and may not write it</source>
<translation>设为只读：可以获得记忆，但不能写入</translation>
</message>
<message>
<source>Automatic</source>
<translation>自动</translation>
</message>
<message>
<source>Automatic follows dsh, then the system.</source>
<translation>“自动”先跟随 dsh，再跟随系统。</translation>
</message>
<message>
<source>Cancel</source>
<translation>取消</translation>
</message>
<message>
<source>Characters</source>
<translation>字符数</translation>
</message>
<message>
<source>Choose a file…</source>
<translation>选择文件…</translation>
</message>
<message>
<source>Choose a folder that holds memory notes</source>
<translation>选择存放记忆笔记的文件夹</translation>
</message>
<message>
<source>Choose a project</source>
<translation>选择项目</translation>
</message>
<message>
<source>Choose or name a rules file</source>
<translation>选择或新建规则文件</translation>
</message>
<message>
<source>Choose…</source>
<translation>选择…</translation>
</message>
<message>
<source>Claude Code's own stores hold at most 200 lines and 25,000 characters, whatever is set here.</source>
<translation>无论这里如何设置，Claude Code 自己的记忆库最多 200 行、25,000 个字符。</translation>
</message>
<message>
<source>Close</source>
<translation>关闭</translation>
</message>
<message>
<source>Close the preview</source>
<translation>关闭预览</translation>
</message>
<message>
<source>Companion mode</source>
<translation>大肥鱼模式</translation>
</message>
<message>
<source>Connect</source>
<translation>连接</translation>
</message>
<message>
<source>Connect an agent</source>
<translation>连接智能体</translation>
</message>
<message>
<source>Connect {host}</source>
<translation>连接 {host}</translation>
</message>
<message>
<source>Connected from its next start. No call yet.</source>
<translation>下次启动时生效，尚未调用过。</translation>
</message>
<message>
<source>Connect…</source>
<translation>连接…</translation>
</message>
<message>
<source>Copy the path</source>
<translation>复制路径</translation>
</message>
<message>
<source>Could not create {path}: {cause}.</source>
<translation>无法创建 {path}：{cause}。</translation>
</message>
<message>
<source>Could not write {path}: {cause}.</source>
<translation>无法写入 {path}：{cause}。</translation>
</message>
<message>
<source>Create a project's store…</source>
<translation>创建项目记忆库…</translation>
</message>
<message>
<source>Create the global store</source>
<translation>创建全局记忆库</translation>
</message>
<message>
<source>Disconnect</source>
<translation>断开</translation>
</message>
<message>
<source>Disconnect {host}</source>
<translation>断开 {host}</translation>
</message>
<message>
<source>Disconnect…</source>
<translation>断开…</translation>
</message>
<message>
<source>Done</source>
<translation>完成</translation>
</message>
<message>
<source>Engramory Desktop is already running, but does not answer on {path}.</source>
<translation>Engramory Desktop 已在运行，但 {path} 没有响应。</translation>
</message>
<message>
<source>Enter opens · Space previews</source>
<translation>回车打开 · 空格预览</translation>
</message>
<message>
<source>Every store is hidden</source>
<translation>所有记忆库都已隐藏</translation>
</message>
<message>
<source>Feedback</source>
<translation>反馈</translation>
</message>
<message>
<source>Files that only share the index's name. Add one from a denial.</source>
<translation>只是与索引同名的文件。可从拒绝记录中添加。</translation>
</message>
<message>
<source>Fine</source>
<translation>正常</translation>
</message>
<message>
<source>Folder</source>
<translation>文件夹</translation>
</message>
<message>
<source>Folders of notes to show, besides those found by themselves.</source>
<translation>除自动发现的之外，还要显示的笔记文件夹。</translation>
</message>
<message>
<source>Folders to check for a project's store.</source>
<translation>在这些文件夹中查找项目记忆库。</translation>
</message>
<message>
<source>For all projects</source>
<translation>所有项目通用</translation>
</message>
<message>
<source>For role-play characters. They also remember moments that you shared, your plans and how they have changed, and are told what is due.</source>
<translation>用于角色扮演。角色还会记住你们的经历、你的约定和它自己的变化，并得知哪些约定即将到期。</translation>
</message>
<message>
<source>General</source>
<translation>通用</translation>
</message>
<message>
<source>Global</source>
<translation>全局</translation>
</message>
<message>
<source>Guard not running</source>
<translation>守卫未运行</translation>
</message>
<message>
<source>Guard running</source>
<translation>守卫运行中</translation>
</message>
<message>
<source>Hidden</source>
<translation>已隐藏</translation>
</message>
<message>
<source>Hidden stores</source>
<translation>已隐藏的记忆库</translation>
</message>
<message>
<source>Hidden stores ({count})</source>
<translation>已隐藏（{count}）</translation>
</message>
<message>
<source>Hidden: left out of the tray and of notifications, but still guarded.</source>
<translation>已隐藏：不计入托盘，也不发通知，但仍受守卫保护。</translation>
</message>
<message>
<source>Hide a store from its ⋯ menu. It stays guarded.</source>
<translation>可在记忆库的 ⋯ 菜单中隐藏。隐藏后仍受守卫保护。</translation>
</message>
<message>
<source>Hide this store</source>
<translation>隐藏此记忆库</translation>
</message>
<message>
<source>Hosts</source>
<translation>宿主</translation>
</message>
<message>
<source>Hosts that only you type in</source>
<translation>只有你在用的宿主</translation>
</message>
<message>
<source>In social mode their conversations count as yours, unless a bridge names a guest.</source>
<translation>社交模式下，这些宿主的对话算作你的，除非桥接程序标明了访客。</translation>
</message>
<message>
<source>In social mode, a conversation gets your memory only if you alone have written in it. Conversations that are running keep what they were given.</source>
<translation>社交模式下，只有你一个人发过言的对话才能获得你的记忆。正在进行的对话会保留已经得到的内容。</translation>
</message>
<message>
<source>In the tray, without opening the window.</source>
<translation>只进入托盘，不打开窗口。</translation>
</message>
<message>
<source>It began before Engramory was connected.</source>
<translation>它在连接 Engramory 之前就开始了。</translation>
</message>
<message>
<source>It cannot be read: {cause}.</source>
<translation>无法读取：{cause}。</translation>
</message>
<message>
<source>It failed: {cause}.</source>
<translation>操作失败：{cause}。</translation>
</message>
<message>
<source>It is not UTF-8, so agents may misread it. Save it as UTF-8.</source>
<translation>编码不是 UTF-8，智能体可能读错。请另存为 UTF-8。</translation>
</message>
<message>
<source>Its date, {value}, is not one certain day. Write it as 2026-03-05.</source>
<translation>它的日期“{value}”不能确定是哪一天。请写成 2026-03-05 的形式。</translation>
</message>
<message>
<source>Its frontmatter is not read: it starts on line {line}, not line 1.</source>
<translation>未读取头部字段：它从第 {line} 行开始，而不是第 1 行。</translation>
</message>
<message>
<source>Its frontmatter is not read: the closing --- is missing.</source>
<translation>未读取头部字段：缺少结尾的 ---。</translation>
</message>
<message>
<source>Its messages are marked as yours by {source}.</source>
<translation>{source} 已标明消息是你发的。</translation>
</message>
<message>
<source>Its settings switch all hooks off ({setting}), so it is not guarded.</source>
<translation>它的设置关闭了所有钩子（{setting}），因此不受守卫保护。</translation>
</message>
<message>
<source>Its wiring is for another place or other settings of the app. Repair it by connecting again.</source>
<translation>它的连接配置对应的是本应用的另一个位置或另一套设置。重新连接即可修复。</translation>
</message>
<message>
<source>Keeps the rules of the memory in a marked block of a file such as AGENTS.md. It guards nothing.</source>
<translation>把记忆规则写入 AGENTS.md 等文件中带标记的一段。它不提供守卫。</translation>
</message>
<message>
<source>Language</source>
<translation>语言</translation>
</message>
<message>
<source>Last call {time}</source>
<translation>最近一次调用 {time}</translation>
</message>
<message>
<source>Last denial {time}</source>
<translation>最近一次拒绝 {time}</translation>
</message>
<message>
<source>Leave social mode</source>
<translation>退出社交模式</translation>
</message>
<message>
<source>Leave social mode?

Every conversation gets your memory again, including those that other people reach through a chat bridge.</source>
<translation>要退出社交模式吗？

所有对话都会重新获得你的记忆，包括别人通过聊天桥接发起的对话。</translation>
</message>
<message>
<source>Lines</source>
<translation>行数</translation>
</message>
<message>
<source>Link</source>
<translation>关联</translation>
</message>
<message>
<source>Link dsh's profiles</source>
<translation>关联 dsh 的配置档</translation>
</message>
<message>
<source>Link…</source>
<translation>关联…</translation>
</message>
<message>
<source>Looking for stores…</source>
<translation>正在查找记忆库…</translation>
</message>
<message>
<source>Make a reader</source>
<translation>设为只读</translation>
</message>
<message>
<source>Make a writer</source>
<translation>设为可写</translation>
</message>
<message>
<source>Memory access</source>
<translation>记忆权限</translation>
</message>
<message>
<source>Modes</source>
<translation>模式</translation>
</message>
<message>
<source>Moments</source>
<translation>经历</translation>
</message>
<message>
<source>More for this store</source>
<translation>此记忆库的更多操作</translation>
</message>
<message>
<source>Most bytes</source>
<translation>最多字节数</translation>
</message>
<message>
<source>Most lines</source>
<translation>最多行数</translation>
</message>
<message>
<source>Near the cap</source>
<translation>接近上限</translation>
</message>
<message>
<source>No agent is guarded yet.</source>
<translation>还没有智能体受到守卫。</translation>
</message>
<message>
<source>No agent is guarded yet. Connect:</source>
<translation>还没有智能体受到守卫。连接：</translation>
</message>
<message>
<source>No conversation yet.</source>
<translation>还没有对话。</translation>
</message>
<message>
<source>No index</source>
<translation>没有索引</translation>
</message>
<message>
<source>No longer guarded</source>
<translation>已不再守卫</translation>
</message>
<message>
<source>No memory store yet</source>
<translation>还没有记忆库</translation>
</message>
<message>
<source>No notes yet. They appear here as your agents save them.</source>
<translation>还没有笔记。智能体保存后会显示在这里。</translation>
</message>
<message>
<source>No one has written in it yet.</source>
<translation>还没有人发言。</translation>
</message>
<message>
<source>No program could open it: {cause}.</source>
<translation>没有程序能打开它：{cause}。</translation>
</message>
<message>
<source>No store has changed in 30 days</source>
<translation>30 天内没有记忆库发生变化</translation>
</message>
<message>
<source>Not a memory index</source>
<translation>这不是记忆索引</translation>
</message>
<message>
<source>Not changed</source>
<translation>未作更改</translation>
</message>
<message>
<source>Not connected</source>
<translation>未连接</translation>
</message>
<message>
<source>Not created</source>
<translation>未能创建</translation>
</message>
<message>
<source>Not found</source>
<translation>未找到</translation>
</message>
<message>
<source>Not memory indexes</source>
<translation>非记忆索引</translation>
</message>
<message>
<source>Not opened</source>
<translation>未能打开</translation>
</message>
<message>
<source>Not saved</source>
<translation>未能保存</translation>
</message>
<message>
<source>Notes</source>
<translation>笔记</translation>
</message>
<message>
<source>Nothing has been denied.</source>
<translation>还没有拒绝过任何调用。</translation>
</message>
<message>
<source>Nothing is remembered of agents' calls, because {path} cannot be used: {cause}.</source>
<translation>无法使用 {path}，智能体的调用不会被记录：{cause}。</translation>
</message>
<message>
<source>Notifications</source>
<translation>通知</translation>
</message>
<message>
<source>Only I write here</source>
<translation>只有我在这里发言</translation>
</message>
<message>
<source>Only I write here…</source>
<translation>只有我在这里发言…</translation>
</message>
<message>
<source>Only the first {count} projects were searched for stores.</source>
<translation>只在前 {count} 个项目中查找了记忆库。</translation>
</message>
<message>
<source>Only the first {size} MiB of {index} were read.</source>
<translation>只读取了 {index} 的前 {size} MiB。</translation>
</message>
<message>
<source>Only you type in this host.</source>
<translation>这个宿主只有你在用。</translation>
</message>
<message>
<source>Open</source>
<translation>打开</translation>
</message>
<message>
<source>Open Codex, type /hooks, and approve Engramory's hooks. Until then Codex skips them.</source>
<translation>请打开 Codex，输入 /hooks 并批准 Engramory 的钩子。批准之前 Codex 会跳过它们。</translation>
</message>
<message>
<source>Open Engramory</source>
<translation>打开 Engramory</translation>
</message>
<message>
<source>Open the folder</source>
<translation>打开文件夹</translation>
</message>
<message>
<source>Open the index</source>
<translation>打开索引</translation>
</message>
<message>
<source>Open the settings file</source>
<translation>打开设置文件</translation>
</message>
<message>
<source>Other agents get it too, in a project that has no store of its own.</source>
<translation>在没有自己记忆库的项目中，其他智能体也能获得它。</translation>
</message>
<message>
<source>Over the cap</source>
<translation>超出上限</translation>
</message>
<message>
<source>Pinned</source>
<translation>已固定</translation>
</message>
<message>
<source>Preview</source>
<translation>预览</translation>
</message>
<message>
<source>Private</source>
<translation>专属</translation>
</message>
<message>
<source>Private gives every conversation your memory. Social is for a character that other people can reach: once a guest writes, that conversation gets no memory and cannot open a store with its file tools. It prevents accidents, not attacks: a shell can still read the notes, and some hosts load their own memory regardless.</source>
<translation>专属：每个对话都能获得你的记忆。社交：适用于别人也能联系到的角色，一旦有访客发言，那个对话就得不到记忆，也不能用文件工具打开记忆库。它防的是意外，不是攻击：命令行仍能读取笔记，有些宿主也总会加载自带的记忆。</translation>
</message>
<message>
<source>Project</source>
<translation>项目</translation>
</message>
<message>
<source>Projects</source>
<translation>项目</translation>
</message>
<message>
<source>Quit</source>
<translation>退出</translation>
</message>
<message>
<source>Reader</source>
<translation>只读</translation>
</message>
<message>
<source>Recent conversations</source>
<translation>最近的对话</translation>
</message>
<message>
<source>Recent denials</source>
<translation>最近的拒绝记录</translation>
</message>
<message>
<source>Recent notes</source>
<translation>最近的笔记</translation>
</message>
<message>
<source>Reference</source>
<translation>参考</translation>
</message>
<message>
<source>Remove from the list (keeps the files)</source>
<translation>从列表移除（保留文件）</translation>
</message>
<message>
<source>Remove the mark</source>
<translation>取消标记</translation>
</message>
<message>
<source>Remove {path} from this list</source>
<translation>从此列表移除 {path}</translation>
</message>
<message>
<source>Repair</source>
<translation>修复</translation>
</message>
<message>
<source>Repair the wiring of {host}</source>
<translation>修复 {host} 的连接配置</translation>
</message>
<message>
<source>Repair…</source>
<translation>修复…</translation>
</message>
<message>
<source>Rules file</source>
<translation>规则文件</translation>
</message>
<message>
<source>Select a note to read it here.</source>
<translation>选择一条笔记，即可在这里阅读。</translation>
</message>
<message>
<source>Self</source>
<translation>我自己</translation>
</message>
<message>
<source>Settings</source>
<translation>设置</translation>
</message>
<message>
<source>Settings…</source>
<translation>设置…</translation>
</message>
<message>
<source>Share Claude Code's memory</source>
<translation>共享 Claude Code 的记忆</translation>
</message>
<message>
<source>Show</source>
<translation>查看</translation>
</message>
<message>
<source>Size</source>
<translation>大小</translation>
</message>
<message>
<source>Social</source>
<translation>社交</translation>
</message>
<message>
<source>Social mode</source>
<translation>社交模式</translation>
</message>
<message>
<source>Social mode is off, so all of them get your memory. This is how it would judge them.</source>
<translation>社交模式未开启，所以它们都能获得你的记忆。下面是开启后的判定结果。</translation>
</message>
<message>
<source>Social mode: guests get no memory</source>
<translation>社交模式：访客得不到记忆</translation>
</message>
<message>
<source>Something needs your attention in the window</source>
<translation>窗口中有需要你处理的问题</translation>
</message>
<message>
<source>Start Engramory at login</source>
<translation>登录时启动 Engramory</translation>
</message>
<message>
<source>Start at login</source>
<translation>登录时启动</translation>
</message>
<message>
<source>Start at login was not changed: {cause}.</source>
<translation>未能更改“登录时启动”：{cause}。</translation>
</message>
<message>
<source>Stay social</source>
<translation>保持社交</translation>
</message>
<message>
<source>Stop hiding</source>
<translation>取消隐藏</translation>
</message>
<message>
<source>Stores</source>
<translation>记忆库</translation>
</message>
<message>
<source>Stores and projects</source>
<translation>记忆库与项目</translation>
</message>
<message>
<source>Stranded</source>
<translation>已失联</translation>
</message>
<message>
<source>Stranded: its project was moved or deleted, so Claude Code no longer loads it.</source>
<translation>已失联：它的项目已被移动或删除，Claude Code 不会再加载它。</translation>
</message>
<message>
<source>The cap</source>
<translation>上限</translation>
</message>
<message>
<source>The change</source>
<translation>改动内容</translation>
</message>
<message>
<source>The folder {folder} cannot be read, so its notes are missing.</source>
<translation>无法读取文件夹 {folder}，其中的笔记未列出。</translation>
</message>
<message>
<source>The guard cannot listen on {path}: {cause}.</source>
<translation>守卫无法监听 {path}：{cause}。</translation>
</message>
<message>
<source>The index is cut at line {line}.</source>
<translation>索引从第 {line} 行起被截断。</translation>
</message>
<message>
<source>The index is full, and no write has passed since. Ask the agent to compact it.</source>
<translation>索引已满，此后没有写入成功过。请让智能体精简索引。</translation>
</message>
<message>
<source>The pinned index {path} is relative, so each conversation has its own and none can be listed.</source>
<translation>固定的索引 {path} 是相对路径，每个对话各有一份，因此无法列出。</translation>
</message>
<message>
<source>The store's folder was moved or replaced after it was listed.</source>
<translation>记忆库的文件夹在列出之后被移动或替换了。</translation>
</message>
<message>
<source>The stores of Claude Code and dsh appear here by themselves.</source>
<translation>Claude Code 和 dsh 的记忆库会自动出现在这里。</translation>
</message>
<message>
<source>There is no host named {host}. Known: {known}.</source>
<translation>没有名为 {host} 的宿主。可用的有：{known}。</translation>
</message>
<message>
<source>There is no {index} here, so agents load nothing from this store.</source>
<translation>这里没有 {index}，智能体不会从此记忆库加载任何内容。</translation>
</message>
<message>
<source>These hosts do not say who is writing. One that you leave unticked gets no memory.</source>
<translation>这些宿主不会标明是谁在发言。没有勾选的宿主得不到记忆。</translation>
</message>
<message>
<source>These run the dsh-engramory plugin with settings of their own: {profiles}.</source>
<translation>这些配置档运行着 dsh-engramory 插件，各有自己的设置：{profiles}。</translation>
</message>
<message>
<source>This changes {path} as shown, and nothing else in it.</source>
<translation>将按下面所示修改 {path}，其余内容不变。</translation>
</message>
<message>
<source>This folder cannot be read: {cause}.</source>
<translation>无法读取此文件夹：{cause}。</translation>
</message>
<message>
<source>This folder does not exist. It is shown again as soon as it does.</source>
<translation>此文件夹不存在。它一旦出现就会重新显示。</translation>
</message>
<message>
<source>This store holds more than can be listed, so some notes are not shown.</source>
<translation>此记忆库的内容多于可列出的数量，部分笔记未显示。</translation>
</message>
<message>
<source>This store is not used: it is a link to {real}, outside its project.</source>
<translation>此记忆库未被使用：它是指向项目之外 {real} 的链接。</translation>
</message>
<message>
<source>Timed out: the drive of this store does not answer.</source>
<translation>已超时：此记忆库所在的磁盘没有响应。</translation>
</message>
<message>
<source>Unavailable</source>
<translation>不可用</translation>
</message>
<message>
<source>Untyped</source>
<translation>未分类</translation>
</message>
<message>
<source>Upcoming</source>
<translation>约定</translation>
</message>
<message>
<source>Use it anyway</source>
<translation>仍然使用</translation>
</message>
<message>
<source>User</source>
<translation>用户</translation>
</message>
<message>
<source>Warn above this many bytes</source>
<translation>字节数超过多少时提醒</translation>
</message>
<message>
<source>Warn above this many lines</source>
<translation>行数超过多少时提醒</translation>
</message>
<message>
<source>When an index goes over its cap, or an agent stays unable to save.</source>
<translation>索引超出上限，或智能体一直无法保存时。</translation>
</message>
<message>
<source>Which hosts do only you type in?</source>
<translation>哪些宿主只有你在用？</translation>
</message>
<message>
<source>Wiring needs repair: {hosts}.</source>
<translation>连接配置需要修复：{hosts}。</translation>
</message>
<message>
<source>Writer</source>
<translation>可写</translation>
</message>
<message>
<source>You marked it: only you write here.</source>
<translation>你已标记：只有你在这里发言。</translation>
</message>
<message>
<source>You typed in dsh's own window.</source>
<translation>你是在 dsh 自己的窗口里输入的。</translation>
</message>
<message>
<source>Yours</source>
<translation>你的</translation>
</message>
<message>
<source>[Only the start of this note is shown.]</source>
<translation>[只显示了这条笔记的开头。]</translation>
</message>
<message>
<source>a bridge</source>
<translation>桥接程序</translation>
</message>
<message>
<source>a full path</source>
<translation>完整路径</translation>
</message>
<message>
<source>a list of full paths</source>
<translation>完整路径的列表</translation>
</message>
<message>
<source>a list of names</source>
<translation>名称的列表</translation>
</message>
<message>
<source>a number of 1 or more, without quotes</source>
<translation>不小于 1 且不带引号的数字</translation>
</message>
<message>
<source>a path</source>
<translation>路径</translation>
</message>
<message>
<source>a plain file name</source>
<translation>不含路径的文件名</translation>
</message>
<message>
<source>d MMM yyyy</source>
<translation>yyyy年M月d日</translation>
</message>
<message>
<source>dsh profiles that are not linked</source>
<translation>未关联的 dsh 配置档</translation>
</message>
<message>
<source>dsh profiles that run the dsh-engramory plugin get linked: {profiles}. The app takes over their values, and from then on writes its switches and caps through to them.</source>
<translation>将关联运行 dsh-engramory 插件的 dsh 配置档：{profiles}。本应用会沿用它们的设置，此后把自己的开关和上限同步写入其中。</translation>
</message>
<message>
<source>due in {count} days</source>
<translation>{count} 天后到期</translation>
</message>
<message>
<source>due today</source>
<translation>今天到期</translation>
</message>
<message>
<source>due tomorrow</source>
<translation>明天到期</translation>
</message>
<message>
<source>it is not saved as UTF-8</source>
<translation>文件不是 UTF-8 编码</translation>
</message>
<message>
<source>just now</source>
<translation>刚刚</translation>
</message>
<message>
<source>not in the index</source>
<translation>不在索引中</translation>
</message>
<message>
<source>past due</source>
<translation>已过期</translation>
</message>
<message>
<source>past the cap</source>
<translation>超出上限</translation>
</message>
<message>
<source>some text</source>
<translation>文本</translation>
</message>
<message>
<source>today</source>
<translation>不带引号的 true 或 false</translation>
</message>
<message>
<source>true or false, without quotes</source>
<translation>今天</translation>
</message>
<message>
<source>yesterday</source>
<translation>昨天</translation>
</message>
<message>
<source>{amount} of {most}. Warns above {warn}.</source>
<translation>{amount} / {most}。超过 {warn} 时提醒。</translation>
</message>
<message>
<source>{count} agents connected</source>
<translation>已连接 {count} 个智能体</translation>
</message>
<message>
<source>{count} days ago</source>
<translation>{count} 天前</translation>
</message>
<message>
<source>{count} due</source>
<translation>{count} 项到期</translation>
</message>
<message>
<source>{count} indexes went over their cap</source>
<translation>{count} 份索引超出了上限</translation>
</message>
<message>
<source>{count} notes</source>
<translation>{count} 条笔记</translation>
</message>
<message>
<source>{count} notes lie past the cap, so agents do not see them.</source>
<translation>有 {count} 条笔记在上限之外，智能体看不到。</translation>
</message>
<message>
<source>{count} past the cap</source>
<translation>{count} 条超出上限</translation>
</message>
<message>
<source>{count} stores watched</source>
<translation>正在监视 {count} 个记忆库</translation>
</message>
<message>
<source>{file} is a link, which could lead anywhere on this computer.</source>
<translation>{file} 是一个链接，可能指向这台电脑上的任何位置。</translation>
</message>
<message>
<source>{file} is no longer there.</source>
<translation>{file} 已不存在。</translation>
</message>
<message>
<source>{file} is not a markdown file of this store.</source>
<translation>{file} 不是此记忆库中的 Markdown 文件。</translation>
</message>
<message>
<source>{file} is not a regular file.</source>
<translation>{file} 不是普通文件。</translation>
</message>
<message>
<source>{index} cannot be read: {cause}.</source>
<translation>无法读取 {index}：{cause}。</translation>
</message>
<message>
<source>{index} is a link, so it is neither read nor given to agents.</source>
<translation>{index} 是一个链接，因此不会被读取，也不会提供给智能体。</translation>
</message>
<message>
<source>{index} is not UTF-8, so agents may misread it. Save it as UTF-8.</source>
<translation>{index} 的编码不是 UTF-8，智能体可能读错。请另存为 UTF-8。</translation>
</message>
<message>
<source>{key} is ignored: it must stand above [{table}].</source>
<translation>已忽略 {key}：它必须写在 [{table}] 之前。</translation>
</message>
<message>
<source>{key} is ignored: the setting is spelt {known}.</source>
<translation>已忽略 {key}：此设置应写作 {known}。</translation>
</message>
<message>
<source>{key} should be {expected}, so {value} is ignored.</source>
<translation>{key} 应为{expected}，因此忽略了 {value}。</translation>
</message>
<message>
<source>{name} is over its cap</source>
<translation>{name} 超出了上限</translation>
</message>
<message>
<source>{path} cannot be read, so it was left as it is: {cause}.</source>
<translation>无法读取 {path}，因此未作改动：{cause}。</translation>
</message>
<message>
<source>{path} cannot be read: {cause}. Until it is mended, the last good settings stay and nothing is saved.</source>
<translation>无法读取 {path}：{cause}。修好之前，将沿用上一份有效设置，且不会保存任何更改。</translation>
</message>
<message>
<source>{path} changed meanwhile, so it was left as it is. Try again.</source>
<translation>{path} 刚刚被修改过，因此未作改动。请重试。</translation>
</message>
<message>
<source>{path} is a link out of the project, so nothing was written there.</source>
<translation>{path} 是指向项目之外的链接，因此没有写入任何内容。</translation>
</message>
<message>
<source>{path} is a link, which git does not follow. Make it a plain file.</source>
<translation>{path} 是一个链接，git 不会跟随它。请改为普通文件。</translation>
</message>
<message>
<source>{path} is not a folder.</source>
<translation>{path} 不是文件夹。</translation>
</message>
<message>
<source>{path} keeps changing, so it was left as it is. Try again.</source>
<translation>{path} 一直在变化，因此未作改动。请重试。</translation>
</message>
<message>
<source>{program} ended with status {status}</source>
<translation>{program} 以状态 {status} 退出</translation>
</message>
</context>
</TS>
