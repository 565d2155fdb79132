"""Words that say little about what a message is about.

How rare a word is among the notes tells much the same, but only in a large store. Among ten notes, every word is rare.
"""

# These never count. They come on top of the words that search leaves out of a question.
EMPTY = frozenset(
    """after ago already always anything aren because before between couldn didn doesn doing don done during even ever
    every everything gonna got hadn hasn haven isn many much never no nope not nothing now off oh ok okay once one only
    over per shouldn since something sorry still sure thank though through under until up upon via wasn weren whether
    while within without won wouldn yeah yes yet
    das dem den der des die du ein eine es für fur ich ist mit nicht sie und von wie wir zu
    au ce dans de en est et il je la le les ne pas pour que qui sur un une vous
    como con del el las lo los para por se una uma com em não nao
    в для и из как мы на не по с что это я
    好 好的 谢谢 现在 已经 还是 还有 然后 但是 因为 所以 如果 或者 就是 这样 那样 这里 那里
    这些 那些 一个 一些 一点 没有 不要 不用 不能 应该 可能 能不 一直 刚才 再 也 都 就 还 在 有
    不 没 和 把 被 给 对 这 那 请 要 能 会 嗯 哦 行 啥 呀 嘛 哈 哈哈 他 她 它 个 说 看 做 用 去
    来 想
    两个 几个 另外""".split()  # noqa: SIM905
)

# These count for little. They are what people say to an agent all day, whatever the subject.
EVERYDAY = """add ahead answer ask back bad best better big bug build call case change check clean code come commit
    continue
    create current day delete different easy edit end error example explain fail feel few file find fine finish first
    fix folder follow function get give go good great help idea instead issue keep kind know last later less like line
    list little long look lot made make mean method minute morning move name need new next nice number old open output
    part people place point problem project put question read ready remove report result return review right run say
    second see seem set short show simple small start step stop stuff take talk task test text thing think three time
    today tomorrow try turn two type update use user value version wait want way week well went word work write wrong
    year yesterday args class const def dict false import int none null self str string true var"""
EVERYDAY_CHINESE = frozenset(
    """今天 明天 昨天 今晚 晚上 早上 上午 下午 中午 最近 以前 之前 以后 之后 上次 下次 每次
    每天 时候 时间 周末 问题 东西 事情 地方 方法 办法 方式 内容 结果 情况 原因 意思 用户 项目
    任务 代码 文件 函数 测试 错误 报错 版本 功能 修改 修复 更新 删除 添加 增加 检查 运行 执行
    提交 使用 处理 解释 说明 总结 继续 开始 结束 完成 需要 知道 觉得 感觉 喜欢 希望 告诉 看看
    试试 帮忙 工作 简单 重新 直接 所有 全部 其他 一起 一样 一次 一步 下一 有点 不错 不好 不对
    名字 回复 回答 打开 进行 确认 出来 起来""".split()  # noqa: SIM905
)

# These look like identifiers, but any project has them.
COMMONPLACE_IDENTIFIERS = frozenset(
    """__init__.py agents.md base64 cargo.toml changelog.md claude.md config.json config.toml config.yaml config.yml
    console.log docker-compose.yml github.com go.mod index.html index.js index.ts iphone macos main.go main.py main.rs
    memory.md next.js node.js node_modules package-lock.json package.json pyproject.toml python3 readme.md
    requirements.txt settings.json setup.py sha256 tsconfig.json useeffect usestate
    gpt-3 gpt-4 gpt-5 gpl-2 gpl-3 sha-1 step-1 step-2 utc-5 utc-8 utf-8
    utils.js utils.py vue.js x86_64""".split()  # noqa: SIM905
)
