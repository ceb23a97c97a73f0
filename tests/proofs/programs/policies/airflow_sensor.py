from airflow.sdk import BaseSensorOperator

import gateway


class Paid(BaseSensorOperator):
    def poke(self, context):
        try:
            gateway.charge(7)
        except ConnectionError:
            return False
        return True


Paid(task_id="paid", poke_interval=0, retries=2).execute({})
