# A support agent on a shop's HTTP API. See docs/declaring.md.
#
#   export SHOP_URL=https://shop.example.com SHOP_TOKEN=... OPENAI_API_KEY=...
#   assent chat --config examples/support.yaml --user customer-17
agents:
  support:
    model: gpt-4.1
    prompt: |
      You help the customers of a shop with their orders.
      Look at an order before you offer a refund.
    budget:
      steps: 8
      time: 2m
    concurrency:
      tools: {refund_order: 4}

    tools:
      get_order:
        description: Call when the customer asks about an order. Returns its status, items and total in euros.
        parameters:
          properties:
            order_id: &order_id
              type: string
              pattern: ^ORD-[0-9]+$
              description: The order's number, such as ORD-78234
          required: [order_id]
        trusted: {customer: user_id}
        request:
          url: ${SHOP_URL}/customers/{customer}/orders/{order_id}
          headers: &signed_in
            Authorization: Bearer ${SHOP_TOKEN}
        tags: {order: "{order_id}"}

      refund_order:
        description: Call once the customer has asked for money back. Returns the refund's id.
        parameters:
          properties:
            order_id: *order_id
            amount: {type: number, minimum: 0.01, maximum: 5000, description: The refund in euros}
            reason: {type: string, enum: [defective, late, changed_mind], description: Why the customer wants it}
          required: [order_id, amount, reason]
        trusted: {customer: user_id}
        check:
          url: ${SHOP_URL}/customers/{customer}/orders/{order_id}
        summary: Refund {amount} EUR of the {@check.total} EUR paid for {order_id}.
        second-approver:
          role: supervisor
          unless: {amount: {maximum: 200}}
        request:
          method: POST
          url: ${SHOP_URL}/refunds
          headers: *signed_in
        idempotency-header: Idempotency-Key
        dedupes-for: 24h
        lookup:
          url: ${SHOP_URL}/refunds/by-key/{@operation}
        receipt: Refunded {amount} EUR. The refund's number is {@reply.id}.
        tags: {order: "{order_id}"}

    policies:
      small-refunds-for-lateness:
        tool: refund_order
        when:
          amount: {maximum: 5}
          reason: late
