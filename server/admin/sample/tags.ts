// The sample's tags, as SQL over a row number. A tag may use the ones above it, which plants correlations.
import { array, bound, join, raw, type Sql, sql } from "#platform/warehouse/sql";

export interface SampleTag {
  readonly key: string;
  readonly name: string;
  readonly category: string;
  readonly description: string;
  readonly multiple?: boolean;
  readonly value: Sql;
}

/** A repeatable number from 0 up to 1, different for each user and each `seed`. */
export function chance(seed: string): Sql {
  return sql`((cityHash64(number, ${seed}) % 1000003) / 1000003)`;
}

export function pick(seed: string, weights: Record<string, number>): Sql {
  const shares = array("Float64", Object.values(weights));
  return sql`${array("String", Object.keys(weights))}[
    arrayFirstIndex(total -> total > ${chance(seed)} * arraySum(${shares}), arrayCumSum(${shares}))]`;
}

/** Each value is drawn on its own, with its own probability. */
function several(seed: string, probabilities: Record<string, string>): Sql {
  const drawn = Object.entries(probabilities).map(
    ([value, probability]) =>
      sql`if(${chance(`${seed} ${value}`)} < ${raw(probability)}, ${value}, '')`,
  );
  return sql`arrayStringConcat(arrayFilter(value -> value != '', [${join(drawn)}]), '|')`;
}

function yesNo(seed: string, probability: string): Sql {
  return sql`if(${chance(seed)} < ${raw(probability)}, 'yes', 'no')`;
}

/** The names, each 1/rank as common as the first. */
export function longTail(names: string): Record<string, number> {
  return Object.fromEntries(names.split(" ").map((name, index) => [name, 1 / (index + 3)]));
}

const CITIES =
  "上海 北京 深圳 广州 成都 杭州 重庆 武汉 苏州 西安 南京 长沙 天津 郑州 东莞 青岛 昆明 宁波 合肥 佛山 厦门 济南 福州 " +
  "大连 沈阳 哈尔滨 温州 南宁 贵阳 南昌 太原 珠海 兰州 海口 洛阳 绍兴 徐州 烟台 桂林 银川";

const PEOPLE = "Demographics 人口属性";
const PLACE = "Location 地域";
const DEVICE = "Device 设备";
const TASTE = "Interests 兴趣";
const VALUE = "Spending 消费";
const CONTACT = "Engagement 互动";

export function sampleTags(today: string): SampleTag[] {
  const daysAgo = (days: Sql): Sql => sql`${bound("Date", today)} - toUInt16(${days})`;
  const tag = (
    category: string,
    key: string,
    name: string,
    description: string,
    value: Sql,
  ): SampleTag => ({ key, name, category, description, value });
  return [
    tag(
      PEOPLE,
      "gender",
      "Gender 性别",
      "As given at sign-up; some did not say.",
      pick("gender", { Female: 50, Male: 46, "": 4 }),
    ),
    tag(
      PEOPLE,
      "age",
      "Age 年龄",
      "In years.",
      sql`toUInt8(18 + 52 * ${chance("age")} * sqrt(${chance("age again")}))`,
    ),
    tag(
      PEOPLE,
      "education",
      "Education 学历",
      "The highest level completed.",
      pick("education", { 高中及以下: 30, 大专: 24, 本科: 36, 硕士及以上: 10 }),
    ),
    tag(
      PEOPLE,
      "occupation",
      "Occupation 职业",
      "Follows age at both ends.",
      sql`multiIf(age < 23 AND ${chance("student")} < 0.7, 'Student', age > 59, 'Retired',
      ${pick("occupation", { "Office worker": 30, Technician: 17, Sales: 15, "Self-employed": 13, Teacher: 8, Healthcare: 8, "Civil servant": 9 })})`,
    ),
    tag(
      PEOPLE,
      "job_title",
      "Job title 职位",
      "As typed, by those who are in work.",
      sql`if(occupation IN ('Office worker', 'Technician', 'Sales'),
      concat(${pick("seniority", { "": 6, "Senior ": 3, "Lead ": 1 })}, multiIf(occupation = 'Sales', 'Account Manager',
      occupation = 'Technician', ${pick("trade", { "Software Engineer": 4, "Test engineer": 2, Electrician: 3 })},
      ${pick("desk", { Accountant: 3, Designer: 2, "Engineering Manager": 1 })})), '')`,
    ),
    tag(
      PEOPLE,
      "birth_date",
      "Date of birth 出生日期",
      "Follows age.",
      sql`subtractYears(toDate32(${today}), age) - toUInt16(365 * ${chance("birthday")})`,
    ),
    tag(
      PEOPLE,
      "household",
      "Household 家庭",
      "Shared by up to three users; unknown for half.",
      sql`if(${chance("household")} < 0.5, concat('H', leftPad(toString(intDiv(number, 3) + 1), 5, '0')), '')`,
    ),
    tag(
      PEOPLE,
      "married",
      "Married 已婚",
      "More likely with age.",
      yesNo("married", "least(0.88, (age - 19) / 18)"),
    ),
    tag(
      PEOPLE,
      "has_children",
      "Has children 有子女",
      "Mostly among the married.",
      yesNo("children", "if(married = 'yes', 0.68, 0.04)"),
    ),
    tag(
      PLACE,
      "city",
      "City 城市",
      "The city of the last delivery.",
      pick("city", longTail(CITIES)),
    ),
    tag(
      PLACE,
      "city_tier",
      "City tier 城市等级",
      "From the city.",
      sql`multiIf(city IN ('上海', '北京', '深圳', '广州'), '一线',
      has(${array("String", CITIES.split(" ").slice(4, 19))}, city), '新一线', '二线及以下')`,
    ),
    tag(
      PLACE,
      "postcode",
      "Delivery area 配送区域",
      "A postcode, which begins with the part of the city.",
      sql`concat(${pick("area", { SW: 2, SE: 2, NW: 1, N: 2, E: 3 })}, 1 + toUInt8(20 * ${chance("district")}), ' ', toUInt8(10 * ${chance("sector")}))`,
    ),
    tag(
      PLACE,
      "language",
      "App language 应用语言",
      "The language the app is set to.",
      pick("language", { 简体中文: 88, English: 8, 繁體中文: 4 }),
    ),
    tag(
      PEOPLE,
      "income",
      "Monthly income 月收入",
      "In yuan; higher in large cities and with education.",
      sql`toUInt32(round(
      (3000 + 14000 * pow(${chance("income")}, 2)) * if(city_tier = '一线', 1.7, 1) * if(education = '硕士及以上', 1.5, 1)
      * if(occupation = 'Student', 0.25, 1), -2))`,
    ),
    tag(
      DEVICE,
      "os",
      "Operating system 操作系统",
      "iOS is more common with high incomes.",
      sql`if(${chance("os")} < if(income > 15000, 0.58, 0.22), 'iOS',
      ${pick("other os", { Android: 78, HarmonyOS: 22 })})`,
    ),
    tag(
      DEVICE,
      "phone_brand",
      "Phone brand 手机品牌",
      "From the operating system.",
      sql`multiIf(os = 'iOS', 'Apple', os = 'HarmonyOS', '华为',
      ${pick("brand", { 小米: 30, OPPO: 23, vivo: 23, 荣耀: 16, Samsung: 8 })})`,
    ),
    tag(
      DEVICE,
      "network",
      "Usual network 常用网络",
      "The connection used most.",
      pick("network", { "Wi-Fi": 52, "5G": 36, "4G": 12 }),
    ),
    {
      ...tag(
        TASTE,
        "interests",
        "Interests 兴趣",
        "Topics read in the last 90 days.",
        several("interests", {
          Travel: "if(income > 15000, 0.5, 0.16)",
          Gaming: "if(age < 28, 0.5, 0.1) * if(gender = 'Male', 1.3, 0.7)",
          Parenting: "if(has_children = 'yes' AND age < 42, 0.62, 0.03)",
          Beauty: "if(gender = 'Female', 0.4, 0.05)",
          Fitness: "0.19",
          Food: "0.38",
          Finance: "if(income > 12000, 0.3, 0.08)",
          Cars: "if(gender = 'Male', 0.22, 0.05)",
          Anime: "if(age < 26, 0.3, 0.03)",
          Pets: "0.14",
          Gardening: "if(age > 50, 0.3, 0.03)",
          Music: "0.27",
        }),
      ),
      multiple: true,
    },
    {
      ...tag(
        TASTE,
        "bought_categories",
        "Categories bought 购买品类",
        "Bought from in the last year.",
        several("bought", {
          母婴: "if(interests LIKE '%Parenting%', 0.7, 0.03)",
          美妆: "if(interests LIKE '%Beauty%', 0.65, 0.08)",
          数码: "if(interests LIKE '%Gaming%', 0.55, 0.15)",
          运动户外: "if(interests LIKE '%Fitness%', 0.55, 0.08)",
          宠物用品: "if(interests LIKE '%Pets%', 0.7, 0.02)",
          食品生鲜: "0.45",
          家居: "if(married = 'yes', 0.32, 0.12)",
          图书: "if(education IN ('本科', '硕士及以上'), 0.26, 0.1)",
        }),
      ),
      multiple: true,
    },
    tag(
      TASTE,
      "favourite_store",
      "Favourite store 常逛店铺",
      "One of 3,000 stores, a few of them very popular.",
      sql`concat('Store ', leftPad(toString(toUInt16(pow(3001, ${chance("store")}))), 4, '0'))`,
    ),
    tag(
      VALUE,
      "orders_12m",
      "Orders, 12 months 近一年订单数",
      "Grows with income.",
      sql`toUInt16(pow(${chance("orders")}, 2) * (10 + income / 450))`,
    ),
    tag(
      VALUE,
      "spend_12m",
      "Spend, 12 months 近一年消费额",
      "In yuan.",
      sql`round(orders_12m * (60 + 260 * ${chance("basket")}), 2)`,
    ),
    tag(
      VALUE,
      "membership",
      "Membership 会员等级",
      "From spend.",
      sql`multiIf(spend_12m > 7000, 'Platinum', spend_12m > 3500, 'Gold', spend_12m > 1000, 'Silver', 'Basic')`,
    ),
    tag(
      VALUE,
      "plan_ends",
      "Delivery plan ends 包邮卡到期日",
      "For those who have a yearly plan.",
      sql`if(${chance("plan")} < 0.15, toString(${bound("Date", today)} + toUInt16(365 * ${chance("plan ends")})), '')`,
    ),
    tag(
      VALUE,
      "payment",
      "Usual payment 常用支付方式",
      "The method used most.",
      pick("payment", { 微信支付: 46, 支付宝: 40, 银行卡: 10, 货到付款: 4 }),
    ),
    tag(
      VALUE,
      "uses_coupons",
      "Uses coupons 使用优惠券",
      "More common among parents and students.",
      yesNo("coupons", "if(has_children = 'yes' OR occupation = 'Student', 0.58, 0.3)"),
    ),
    tag(
      CONTACT,
      "signed_up",
      "Sign-up date 注册日期",
      "Within the last five years.",
      daysAgo(sql`200 + 1600 * ${chance("signed up")}`),
    ),
    tag(
      CONTACT,
      "channel",
      "Acquisition channel 获客渠道",
      "Where the user came from.",
      pick("channel", { "App store": 30, 抖音: 22, 微信: 20, Search: 12, 小红书: 9, Referral: 7 }),
    ),
    tag(
      CONTACT,
      "support_tickets",
      "Support tickets 客服工单数",
      "In the last year.",
      sql`toUInt8(6 * pow(${chance("tickets")}, 6))`,
    ),
    tag(
      CONTACT,
      "last_active",
      "Last active 最近活跃",
      "Longer ago after several tickets, or for users from search.",
      daysAgo(
        sql`200 * pow(${chance("active")}, multiIf(support_tickets >= 3, 0.7, channel = 'Search', 2, 5))`,
      ),
    ),
    tag(
      CONTACT,
      "active_time",
      "Usual time of day 活跃时段",
      "Gamers stay up late.",
      sql`if(interests LIKE '%Gaming%' AND ${chance("late")} < 0.45, 'Late night',
      ${pick("time", { Morning: 18, Midday: 22, Afternoon: 17, Evening: 35, "Late night": 8 })})`,
    ),
    tag(
      CONTACT,
      "push_opt_in",
      "Accepts push 允许推送",
      "Allows notifications.",
      yesNo("push", "0.64"),
    ),
    tag(
      CONTACT,
      "marketing_consent",
      "Marketing consent 同意营销",
      "Agreed to marketing.",
      yesNo("consent", "0.82"),
    ),
  ];
}
