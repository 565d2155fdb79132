"""The lists of English and Chinese words by which notes are compared. Words in a group are set apart by spaces."""

# Words that any note might use, and that say nothing about its subject.
FILLERS = """
    a about again all also always am an and any anything are as at be because been being both but by can could d did do
    does doing each ever every everything first for from get give had has have he her here him his how i if in into is
    it its just keep like ll m make may me might must my need now of on once one only or our own please prefer preferred
    preference re really s shall she should so some something such sure t than that the their them then there these they
    this those to too up us use used user using ve very want was we were what when whenever where which while who will
    with would you your ensure remember rule project repo repository codebase suite md instead rather before after via
    favor favour told says said apply uses listen located set
"""
CHINESE_FILLERS = """
    用户 我们 你们 他们 必须 一定要 一定 务必 应该 应当 需要 总是 始终 一律 永远 每次 每个 所有 任何 全部 统一 使用
    采用 进行 喜欢 偏好 希望 要求 优先 保持 尽量 记得 确保 这个 那个 一个 一下 一遍 一次 时候 项目 仓库
    里面 已经 现在 目前 可以 内容 的 了 吗 呢 吧 啊 是 在 和 与 及 或 也 都 就 要 请 把 被 给 对 用 先 再
    时 里 中 我 你 他 她 它 而 来 到 为 很 得 只 做
"""

# Each line holds words that mean the same in a note. The first stands for them all.
SYNONYMS = """
    short brief concise terse succinct briefly concisely 简短 简洁 简明 精简
    long verbose lengthy detailed 详细 详尽 冗长
    answer reply response respond 回答 回复 答复
    run execute 运行 执行 跑
    test 测试
    commit 提交
    push 推送
    add include append put 添加 加上 加入 包含 加
    delete remove 删除 移除 删掉
    ask confirm confirmation permission 询问 确认 征求 问
    write 编写 书写 写
    change edit modify 修改 改动 更改
    check verify 检查 验证
    comment 注释
    message 信息 消息
    code 代码
    file 文件
    branch 分支
    main master 主分支 主干
    database db 数据库
    dependency dependencies package deps 依赖
    install 安装
    deploy deployment 部署
    release 发布
    indent indentation 缩进
    space 空格
    tab 制表符
    quote 引号
    emoji emojis 表情符号 表情
    summary summarize summarise recap 总结
    docs documentation 文档
    config configuration 配置
    directory folder 目录 文件夹
    small tiny
    directly direct straight 直接
    force 强制
    port 端口
    server 服务器
    real 真实
    mock 模拟
    chinese mandarin 简体中文 中文 汉语
    english 英文 英语
    production prod 生产环境 线上环境 正式环境 生产
    staging 预发布环境 预发环境 预发布 测试环境
    development dev 开发环境
    frontend 前端
    backend 后端
    postgres postgresql
    enable 启用 开启
    disable 禁用 关闭
    single 单
    double 双
    dark 深色
    light 浅色
    monday 周一 星期一
    tuesday 周二 星期二
    wednesday 周三 星期三
    thursday 周四 星期四
    friday 周五 星期五
    saturday 周六 星期六
    sunday 周日 星期日 星期天
"""

# Each line holds answers to one question, of which a person chooses one.
RIVALS = """
    npm pnpm yarn bun
    pip uv poetry pipenv conda
    jest vitest mocha
    pytest unittest
    postgres mysql sqlite mongodb
    heroku vercel netlify
    tab space
    single double
    rebase merge squash
    short long
    english chinese japanese german french spanish
    british american
    dark light
    enable disable
    true false
    formal casual informal
    monday tuesday wednesday thursday friday saturday sunday
"""

# Each line holds things that exist side by side. Notes about two of them are about different subjects.
SUBJECTS = """
    production staging development local ci
    frontend backend api web mobile worker
    client server
    ios android
    linux macos windows
    python javascript typescript rust java ruby kotlin swift
    unit integration e2e
    read write
    commit pr comment docs answer
    mother father sister brother wife husband son daughter
"""

# A number after one of these words names a thing, as in "round 14". It is not a value that could be corrected.
COUNTED = """
    round phase step part stage sprint week day issue ticket bug pr task item iteration session chapter number no note
    fact entry milestone adr rfc
"""

# In a sentence with one of these words a number is a value, even if the note is named after it.
MEASURED = "node python java version port indent width length limit timeout"
