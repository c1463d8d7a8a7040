"""What shops call their columns. The first name of each is ours, and earlier names win."""


def listed(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


DATE = listed("date, order date, sale date, sales date, week start, week ending, invoice date")
PERIOD = listed("period, t")
PRODUCT = listed("""product, sku, product id, sku id, item id, item, product code, item code,
    stock code, item number, item no, variant sku, lineitem sku, article, upc, ean, gtin, asin,
    barcode, product name, item name, product title, name, title""")
PRICE = listed("""price, unit price, selling price, sell price, sale price, sales price,
    retail price, price per unit, price each, item price, lineitem price, average price,
    avg price""")
REVENUE = listed("revenue, net sales, sales amount, sales value, turnover, line total")
UNITS = listed("""units, qty, quantity, units sold, qty sold, quantity sold, unit sales, sales qty,
    sales units, net quantity, lineitem quantity, items sold, sold, volume, demand""")
COST = listed("""cost, unit cost, cost price, cost per unit, cost per item, item cost,
    purchase price, wholesale price, unit cogs, cogs""")
PROMO = listed("""promo, promotion, on promo, is promo, on promotion, promoted, promo flag,
    is promotion, on sale, featured""")
IN_STOCK = listed("in stock, is in stock, available, availability, stock, on hand, inventory")
SOLD_OUT = listed("out of stock, stock out, sold out, oos")
VISITS = listed("visits, traffic, sessions, visitors, footfall")
CATEGORY = listed("category, product category, product group, department, dept, family, group")

LOW = listed("low, min price, minimum price, price min, floor, min")
HIGH = listed("high, max price, maximum price, price max, ceiling, max")
CURRENT_PRICE = listed("current price, last price, price")

ROLES = listed("date, product, price, units, cost, promo, in_stock, visits, category, low, high")
