-- SQLite and PostgreSQL both take this. Dates are text, as 2026-07-18, and empty if unknown.
-- No index starts with the tenant: without statistics, PostgreSQL would use it to scan the whole shop.

CREATE TABLE shop_warehouses (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    address TEXT NOT NULL,
    zip     TEXT NOT NULL
);

CREATE TABLE shop_products (
    sku         TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    category    TEXT NOT NULL,
    price_cents BIGINT NOT NULL,
    words       TEXT NOT NULL
);
CREATE INDEX shop_products_by_category ON shop_products (category);

CREATE TABLE shop_stock (
    sku          TEXT NOT NULL REFERENCES shop_products,
    warehouse_id TEXT NOT NULL REFERENCES shop_warehouses,
    quantity     BIGINT NOT NULL CHECK (quantity >= 0),
    restock_on   TEXT NOT NULL,
    PRIMARY KEY (sku, warehouse_id)
);

CREATE TABLE shop_promotions (
    code             TEXT PRIMARY KEY,
    name             TEXT NOT NULL,
    percent_off      BIGINT NOT NULL,
    amount_off_cents BIGINT NOT NULL,
    category         TEXT NOT NULL,
    min_spend_cents  BIGINT NOT NULL,
    min_tier         TEXT NOT NULL,
    starts_on        TEXT NOT NULL,
    ends_on          TEXT NOT NULL
);

CREATE TABLE shop_customers (
    tenant             TEXT NOT NULL,
    id                 TEXT NOT NULL,
    name               TEXT NOT NULL,
    tier               TEXT NOT NULL,
    points_earned      BIGINT NOT NULL,
    points_spent       BIGINT NOT NULL DEFAULT 0 CHECK (points_spent >= 0),
    store_credit_cents BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (id, tenant)
);

CREATE TABLE shop_orders (
    tenant       TEXT NOT NULL,
    id           TEXT NOT NULL,
    customer_id  TEXT NOT NULL,
    placed_on    TEXT NOT NULL,
    cancelled    BOOLEAN NOT NULL,
    paid_with    TEXT NOT NULL,
    ship_to      TEXT NOT NULL,
    warehouse_id TEXT NOT NULL REFERENCES shop_warehouses,
    shipments    TEXT NOT NULL, -- JSON
    terms        TEXT NOT NULL, -- A digest of the customer and the items.
    bound_terms  TEXT NOT NULL DEFAULT '', -- The terms that an operation relied on, which no load may change.
    code         TEXT NOT NULL DEFAULT '',
    replaces     TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (id, tenant),
    FOREIGN KEY (customer_id, tenant) REFERENCES shop_customers
);
CREATE INDEX shop_orders_by_customer ON shop_orders (customer_id, tenant, placed_on, id);

CREATE TABLE shop_items (
    tenant         TEXT NOT NULL,
    order_id       TEXT NOT NULL,
    id             TEXT NOT NULL,
    line           BIGINT NOT NULL,
    sku            TEXT NOT NULL REFERENCES shop_products,
    quantity       BIGINT NOT NULL,
    price_cents    BIGINT NOT NULL,
    discount_cents BIGINT NOT NULL DEFAULT 0 CHECK (discount_cents BETWEEN 0 AND quantity * price_cents),
    returned       BIGINT NOT NULL DEFAULT 0 CHECK (returned BETWEEN 0 AND quantity),
    PRIMARY KEY (order_id, tenant, id),
    FOREIGN KEY (order_id, tenant) REFERENCES shop_orders
);

CREATE TABLE shop_operations (
    id           TEXT PRIMARY KEY,
    tenant       TEXT NOT NULL,
    customer_id  TEXT NOT NULL,
    order_id     TEXT NOT NULL,
    kind         TEXT NOT NULL CHECK (kind IN ('return', 'discount')),
    amount_cents BIGINT NOT NULL, -- The refund, or the saving.
    record       TEXT NOT NULL, -- JSON
    made_at_ns   BIGINT NOT NULL,
    FOREIGN KEY (order_id, tenant) REFERENCES shop_orders
);
CREATE INDEX shop_operations_by_order ON shop_operations (order_id, tenant);
